// The least that any engine must do with the ticks of `semcep generate`: read the CSV, parse its four columns
// and intern the symbol. It knows their layout, and handles neither quotes nor errors.
#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fast_float/fast_float.h>

namespace {

class Symbols {
 public:
  std::uint32_t intern(std::string_view symbol) {
    if (const auto known = ids_.find(symbol); known != ids_.end()) return known->second;
    return ids_.emplace(texts_.emplace_back(symbol), ids_.size()).first->second;
  }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }

 private:
  std::deque<std::string> texts_;
  boost::unordered_flat_map<std::string_view, std::uint32_t> ids_;
};

// Printed, so that the compiler can leave nothing out.
struct Totals {
  std::uint64_t rows = 0;
  std::uint64_t integers = 0;
  double prices = 0;
};

// [at, end) is whole lines.
void parse_rows(const char* at, const char* end, Symbols& symbols, Totals& totals) {
  while (at < end) {
    std::uint64_t time = 0;
    std::uint64_t volume = 0;
    double price = 0;
    const char* symbol = std::from_chars(at, end, time).ptr + 1;
    const auto* comma = static_cast<const char*>(std::memchr(symbol, ',', end - symbol));
    if (comma == nullptr) return;
    at = fast_float::from_chars(comma + 1, end, price).ptr + 1;
    at = std::from_chars(at, end, volume).ptr + 1;
    totals.integers += time + volume + symbols.intern({symbol, comma});
    totals.prices += price;
    ++totals.rows;
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::FILE* file = argc == 2 ? std::fopen(argv[1], "rb") : nullptr;
  std::vector<char> buffer(1 << 18);  // small enough to stay in the processor's cache
  if (file == nullptr || std::fgets(buffer.data(), static_cast<int>(buffer.size()), file) == nullptr) {
    std::fputs("usage: floor TICKS.csv\n", stderr);
    return 2;
  }
  Symbols symbols;
  Totals totals;
  std::size_t held = 0;
  while (const std::size_t got = std::fread(buffer.data() + held, 1, buffer.size() - held, file)) {
    const std::string_view text(buffer.data(), held + got);
    const std::size_t whole = text.rfind('\n') + 1;
    parse_rows(text.data(), text.data() + whole, symbols, totals);
    held = text.size() - whole;
    std::memmove(buffer.data(), text.data() + whole, held);
  }
  std::printf("%" PRIu64 " rows, %zu symbols, sums %" PRIu64 " and %.2f\n", totals.rows, symbols.size(),
              totals.integers, totals.prices);
}
