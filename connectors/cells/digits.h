// Plain numbers, read eight bytes at a time and without a branch for each digit.
// The texts must be padded (cell.h). Whatever these refuse goes to number_text.h.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "model/value.h"

namespace semcep::connectors {

// The first byte is the lowest.
inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
}

namespace digits {

constexpr std::uint64_t in_each_byte(std::uint8_t byte) { return 0x0101010101010101ULL * byte; }

inline constexpr std::array<std::uint64_t, 9> kPowersOfTen{1,       10,        100,        1'000,      10'000,
                                                           100'000, 1'000'000, 10'000'000, 100'000'000};

// 1 to 8 characters as the values of digits, with zeros before them.
inline std::uint64_t load(const char* text, std::size_t size) {
  return (load_word(text) ^ in_each_byte('0')) << (64 - 8 * size);
}

// The top bit of each byte that is no digit, and perhaps of bytes after the first such.
inline std::uint64_t others(std::uint64_t word) {
  return ((word + in_each_byte(0x76)) | word) & in_each_byte(0x80);
}

// Joins neighbours to pairs, pairs to fours, and those to one number.
inline std::uint64_t value(std::uint64_t word) {
  word = (word * (10 * 0x100 + 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (100 * 0x10000 + 1) >> 16) & 0x0000FFFF0000FFFF;
  return word * (10'000 * 0x100000000 + 1) >> 32;
}

}  // namespace digits

// 1 to 19 digits.
[[gnu::always_inline]] inline bool read_digits(std::string_view text, std::uint64_t& number) {
  std::uint64_t others = 0;
  const auto part = [&](std::size_t begin, std::size_t size) {
    const std::uint64_t word = digits::load(text.data() + begin, size);
    others |= digits::others(word);
    return digits::value(word);
  };
  constexpr std::uint64_t kWord = digits::kPowersOfTen[8];
  const std::size_t size = text.size();
  if (size - 1 < 8) {
    number = part(0, size);
  } else if (size - 1 < 16) {
    number = part(0, size - 8) * kWord + part(size - 8, 8);
  } else if (size - 1 < 19) {
    number = (part(0, size - 16) * kWord + part(size - 16, 8)) * kWord + part(size - 8, 8);
  } else {
    return false;
  }
  return others == 0;
}

// Up to 16 characters: digits, with at most one `mark` among the last eight and a digit after it.
[[gnu::always_inline]] inline bool read_fixed_point(std::string_view text, char mark,
                                                    model::Decimal& number) {
  std::uint64_t head = 0;
  if (text.size() - 1 >= 8) [[unlikely]] {
    if (text.size() - 1 >= 16 || !read_digits({text.data(), text.size() - 8}, head)) return false;
    text.remove_prefix(text.size() - 8);
  }
  std::uint64_t tail = digits::load(text.data(), text.size());
  const std::uint64_t others = digits::others(tail);
  if (others == 0) {
    number = {static_cast<std::int64_t>(head * digits::kPowersOfTen[8] + digits::value(tail)), 0};
    return true;
  }
  const unsigned place = std::countr_zero(others) / 8U;
  if (place == 7 || static_cast<char>((tail >> 8 * place) ^ '0') != mark) return false;
  const std::uint64_t before = (std::uint64_t{1} << 8 * place) - 1;
  tail = (tail & before) << 8 | (tail & ~before << 8);
  number = {static_cast<std::int64_t>(head * digits::kPowersOfTen[7] + digits::value(tail)),
            static_cast<int>(7 - place)};
  return digits::others(tail) == 0;
}

}  // namespace semcep::connectors
