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
inline bool read_digits(std::string_view text, std::uint64_t& number) {
  if (text.size() - 1 >= 19) return false;
  const std::size_t head = (text.size() - 1) % 8 + 1;
  std::uint64_t word = digits::load(text.data(), head);
  std::uint64_t others = digits::others(word);
  number = digits::value(word);
  for (std::size_t at = head; at < text.size(); at += 8) {
    word = digits::load(text.data() + at, 8);
    others |= digits::others(word);
    number = number * digits::kPowersOfTen[8] + digits::value(word);
  }
  return others == 0;
}

// Up to 16 characters: digits, with at most one `mark` among the last eight and a digit after it.
inline bool read_fixed_point(std::string_view text, char mark, model::Decimal& number) {
  if (text.size() - 1 >= 16) return false;
  const std::size_t head = text.size() > 8 ? text.size() - 8 : 0;
  std::uint64_t tail = digits::load(text.data() + head, text.size() - head);
  std::size_t tail_digits = 8;
  number.scale = 0;
  if (const std::uint64_t others = digits::others(tail); others != 0) {
    const int place = std::countr_zero(others) / 8;
    if (place == 7 || static_cast<char>((tail >> 8 * place) ^ '0') != mark) return false;
    const std::uint64_t before = (std::uint64_t{1} << 8 * place) - 1;
    tail = (tail & before) << 8 | (tail & ~before << 8);
    if (digits::others(tail) != 0) return false;
    number.scale = 7 - place;
    tail_digits = 7;
  }
  std::uint64_t units = digits::value(tail);
  if (head != 0) {
    const std::uint64_t word = digits::load(text.data(), head);
    if (digits::others(word) != 0) return false;
    units += digits::value(word) * digits::kPowersOfTen[tail_digits];
  }
  number.units = static_cast<std::int64_t>(units);
  return true;
}

}  // namespace semcep::connectors
