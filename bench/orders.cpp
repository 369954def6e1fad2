// Prints the lives of N orders as CSV, two events each. An order's id never comes again.
// Each is placed, and ends once a hundred more have been: every fiftieth is cancelled, the others are filled.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include <fmt/compile.h>
#include <fmt/format.h>

namespace {

constexpr std::uint64_t kOpeningMillisecond = 1'704'187'800'000;
constexpr std::uint64_t kOpenOrders = 100;
constexpr std::uint64_t kCancelEvery = 50;
constexpr std::size_t kPiece = 1 << 16;

}  // namespace

int main(int argc, char** argv) try {
  const std::uint64_t orders = argc == 2 ? std::strtoull(argv[1], nullptr, 10) : 0;
  if (orders == 0) {
    std::fputs("usage: orders N\n", stderr);
    return 2;
  }
  fmt::memory_buffer text;
  std::uint64_t time = kOpeningMillisecond;
  const auto add = [&](std::uint64_t order, std::string_view action) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{},order-{},{}\n"), time++, order, action);
  };
  std::puts("time,id,action");
  for (std::uint64_t next = 0; next < orders + kOpenOrders; ++next) {
    if (next < orders) add(next, "place");
    if (next >= kOpenOrders) {
      const std::uint64_t ending = next - kOpenOrders;
      add(ending, ending % kCancelEvery == 0 ? "cancel" : "fill");
    }
    if (text.size() < kPiece && next + 1 < orders + kOpenOrders) continue;
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) return 1;
    text.clear();
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "orders: %s\n", error.what());
  return 1;
}
