#include "connectors/formats/csv_scanner.h"

#include <bit>
#include <cstring>

#include "connectors/cells/digits.h"
#include "model/text.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace semcep::connectors {
namespace {

constexpr std::size_t kBlock = 64;
constexpr std::size_t kNone = std::string_view::npos;

// A kernel gives one bit for each of 64 bytes, set where the byte is `wanted`.
struct PortableKernel {
  static std::uint64_t find(const char* block, char wanted) {
    constexpr std::uint64_t kLowBits = digits::in_each_byte(0x7F);
    std::uint64_t found = 0;
    for (std::size_t at = 0; at < kBlock; at += 8) {
      const std::uint64_t difference = load_word(block + at) ^ digits::in_each_byte(wanted);
      const std::uint64_t equal = ~(((difference & kLowBits) + kLowBits) | difference | kLowBits);
      found |= ((equal >> 7) * 0x0102040810204080 >> 56) << at;
    }
    return found;
  }
};

#ifdef __x86_64__
struct Avx2Kernel {
  [[gnu::target("avx2")]] static std::uint64_t find(const char* block, char wanted) {
    const auto* halves = reinterpret_cast<const __m256i*>(block);
    const __m256i all = _mm256_set1_epi8(wanted);
    const std::uint32_t low = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), all));
    const std::uint32_t high = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), all));
    return std::uint64_t{high} << 32 | low;
  }
};
#endif

// Writes in rounds and so past the end, which is cheaper than a branch that cannot be predicted.
std::uint32_t* write_positions(std::uint32_t* out, std::uint64_t bits, std::uint32_t base) {
  constexpr int kRound = 10;
  constexpr std::uint64_t kNeverZero = 1ULL << 63;
  std::uint32_t* const end = out + std::popcount(bits);
  do {
#pragma GCC unroll 10
    for (int i = 0; i < kRound; ++i, bits &= bits - 1) *out++ = base + __builtin_ctzll(bits | kNeverZero);
  } while (bits != 0);
  return end;
}

std::uint64_t lowest_bits(std::size_t count) { return count >= kBlock ? ~0ULL : (1ULL << count) - 1; }

bool opens_field(std::string_view text, std::size_t quote, CsvDialect dialect) {
  for (; quote > 0; --quote) {
    const char before = text[quote - 1];
    if (before == dialect.separator || before == dialect.line_end) return true;
    if (before != ' ') return false;
  }
  return true;
}

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = text.find('"', opening + 1);
  while (at != kNone && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

}  // namespace

template <class Kernel>
void CsvIndex::scan_with(std::string_view text, CsvDialect dialect) {
  std::uint32_t* out = starts_.data() + 1;
  std::size_t records = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char* block = text.data() + at;
    std::uint64_t wanted = lowest_bits(text.size() - at);
    std::size_t next = at + kBlock;
    if (const std::uint64_t quotes = Kernel::find(block, '"') & wanted; quotes != 0) [[unlikely]] {
      const std::size_t quote = at + std::countr_zero(quotes);
      const std::size_t last = opens_field(text, quote, dialect) ? closing_quote(text, quote) : quote;
      has_quoted_line_end_ |= text.substr(quote, last - quote).find(dialect.line_end) != kNone;
      wanted = lowest_bits(quote - at);
      next = last == kNone ? text.size() : last + 1;
    }
    const std::uint64_t line_ends = Kernel::find(block, dialect.line_end) & wanted;
    records += std::popcount(line_ends);
    out = write_positions(out, line_ends | (Kernel::find(block, dialect.separator) & wanted), at + 1);
    at = next;
  }
  fields_ = out - starts_.data() - 1;
  records_ = records;
}

#ifdef __x86_64__
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] void CsvIndex::scan_with_avx2(std::string_view text,
                                                                                    CsvDialect dialect) {
  scan_with<Avx2Kernel>(text, dialect);
}
#endif

void CsvIndex::scan(std::string_view text, CsvDialect dialect, [[maybe_unused]] Instructions instructions) {
  if (starts_.size() < text.size() + kBlock) starts_.resize(text.size() + kBlock);
  has_quoted_line_end_ = false;
#ifdef __x86_64__
  if (instructions == Instructions::kBest && __builtin_cpu_supports("avx2") &&
      __builtin_cpu_supports("bmi2")) {
    scan_with_avx2(text, dialect);
    return;
  }
#endif
  scan_with<PortableKernel>(text, dialect);
}

void CsvIndex::join_runs_of_spaces(std::string_view text, char line_end) {
  std::size_t kept = 0;
  std::uint32_t begin = 0;
  for (std::size_t field = 1; field <= fields_; ++field) {
    const std::uint32_t next = starts_[field];
    const bool is_empty = next - begin == 1 || (next - begin == 2 && text[begin] == '\r');
    begin = next;
    if (is_empty && text[next - 1] != line_end) continue;  // its space goes to the next field
    const bool trails = is_empty && kept != 0 && text[starts_[kept] - 1] != line_end;
    starts_[trails ? kept : ++kept] = next;
  }
  fields_ = kept;
}

std::size_t whole_csv_records(std::string_view text, CsvDialect dialect) {
  std::size_t length = 0;
  for (std::size_t at = 0;;) {
    const std::size_t quote = text.find('"', at);
    if (const std::size_t end = text.substr(at, quote - at).rfind(dialect.line_end); end != kNone)
      length = at + end + 1;
    if (quote == kNone) return length;
    const std::size_t last = opens_field(text, quote, dialect) ? closing_quote(text, quote) : quote;
    if (last == kNone) return length;
    at = last + 1;
  }
}

bool is_well_quoted(std::string_view field) {
  field = model::trimmed(field);
  return field.starts_with('"') && closing_quote(field, 0) == field.size() - 1;
}

Cell unquoted(std::string_view field, CellStore& store) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!field.empty() && is_space(field.back())) field.remove_suffix(1);
  while (!field.empty() && is_space(field.front())) field.remove_prefix(1);
  if (field.size() >= 2 && field.front() == '"' && field.back() == '"') {
    const std::string_view inside = field.substr(1, field.size() - 2);
    if (inside.find('"') == kNone) return inside.empty() ? Cell() : Cell(inside);
    if (is_well_quoted(field)) {
      std::string text;
      for (std::size_t at = 0; at < inside.size(); at += inside[at] == '"' ? 2 : 1) text += inside[at];
      return store.keep(text);
    }
  }
  return field.empty() ? Cell() : Cell(field);
}

}  // namespace semcep::connectors
