#include "connectors/output/value_text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>

#include <fmt/compile.h>

namespace semcep::connectors {
namespace {

// Up to eight digits are split in halves, side by side in one word, with no branch on their number.
char* write_integer(char* out, std::int64_t number) {
  if (number <= 0 || number >= 100'000'000 || std::endian::native != std::endian::little)
    return fmt::format_to(out, FMT_COMPILE("{}"), number);
  const auto whole = static_cast<std::uint64_t>(number);
  const std::uint64_t fours = whole / 10'000 | whole % 10'000 << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000007F'0000007F;
  const std::uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (pairs * 103 >> 10) & 0x000F'000F'000F'000F;
  const std::uint64_t digits = tens | (pairs - 10 * tens) << 8;
  const int zeros = std::countr_zero(digits) / 8;
  const std::uint64_t text = (digits + 0x30303030'30303030) >> 8 * zeros;
  std::memcpy(out, &text, sizeof text);
  return out + sizeof text - zeros;
}

char* write_decimal(char* out, model::Decimal number) {
  if (number.units < 0) *out++ = '-';
  const std::uint64_t magnitude = number.units < 0 ? -static_cast<std::uint64_t>(number.units) : number.units;
  const fmt::format_int digits(magnitude);
  const int whole = static_cast<int>(digits.size()) - number.scale;
  out = whole > 0 ? std::copy_n(digits.data(), whole, out) : std::fill_n(out, 1, '0');
  if (number.scale == 0) return out;
  *out++ = '.';
  return std::copy(digits.data() + std::max(whole, 0), digits.data() + digits.size(),
                   std::fill_n(out, -whole, '0'));
}

// Most doubles are prices. Few digits that give the double back are its shortest spelling, and are found
// quickly.
char* write_double(char* out, double number) {
  constexpr int kPlaces = 4;
  constexpr double kScale = 1e4;
  if (number != 0 && std::abs(number) < 1e10) {
    const auto units = static_cast<std::int64_t>(number * kScale + std::copysign(0.5, number));
    if (static_cast<double>(units) / kScale == number)
      return write_decimal(out, model::Value::decimal({units, kPlaces}).as_decimal());
  }
  return fmt::format_to(out, FMT_COMPILE("{}"), number);
}

}  // namespace

char* write_bare(char* out, model::Value value) {
  switch (value.kind()) {
    case model::Kind::kBoolean:
      return std::ranges::copy(std::string_view(value.as_boolean() ? "true" : "false"), out).out;
    case model::Kind::kInteger: return write_integer(out, value.as_integer());
    case model::Kind::kDecimal: return write_decimal(out, value.as_decimal());
    default: return write_double(out, value.as_double());
  }
}

void TimeWriter::spell(model::Time time) {
  constexpr std::size_t kWholeSeconds = std::string_view("2014-05-27T09:30:12").size();
  time_ = time;
  auto fraction = static_cast<std::uint32_t>(time % model::kSecond);
  if (time < 0 || time - fraction != second_) {
    second_ = time < 0 ? model::kForever : time - fraction;
    size_ = model::write_time(text_.data(), time) - text_.data();
    return;
  }
  char* out = text_.data() + kWholeSeconds;
  if (fraction != 0) *out++ = '.';
  for (constexpr std::uint32_t kTenth = model::kSecond / 10; fraction != 0;
       fraction = fraction % kTenth * 10) {
    *out++ = static_cast<char>('0' + fraction / kTenth);
  }
  *out++ = 'Z';
  size_ = out - text_.data();
}

}  // namespace semcep::connectors
