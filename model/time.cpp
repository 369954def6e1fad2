#include "model/time.h"

#include <algorithm>
#include <array>
#include <chrono>

#include <fmt/core.h>

#include "model/text.h"

namespace semcep::model {
namespace {

__extension__ using Wide = __int128;

std::optional<std::int64_t> narrowed(Wide value) {
  if (value <= kDawn || value >= kForever) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

bool take(std::string_view& text, char expected) {
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(1);
  return true;
}

bool take_digits(std::string_view& text, std::size_t count, unsigned& number) {
  if (text.size() < count) return false;
  number = 0;
  for (const char digit : text.substr(0, count)) {
    if (!is_digit(digit)) return false;
    number = number * 10 + (digit - '0');
  }
  text.remove_prefix(count);
  return true;
}

// The digits after a decimal point, in billionths; finer ones are cut off.
std::optional<std::int64_t> take_fraction(std::string_view& text) {
  if (text.empty() || !is_digit(text.front())) return std::nullopt;
  std::int64_t billionths = 0;
  for (std::int64_t weight = kSecond / 10; !text.empty() && is_digit(text.front()); weight /= 10) {
    billionths += weight * (text.front() - '0');
    text.remove_prefix(1);
  }
  return billionths;
}

// A number such as `1.5`, in billionths.
std::optional<Wide> take_amount(std::string_view& text) {
  if (text.empty() || !is_digit(text.front())) return std::nullopt;
  Wide whole = 0;
  for (; !text.empty() && is_digit(text.front()); text.remove_prefix(1)) {
    whole = whole * 10 + (text.front() - '0');
    if (whole > kForever) return std::nullopt;
  }
  const auto fraction = take(text, '.') ? take_fraction(text) : 0;
  if (!fraction) return std::nullopt;
  return whole * kSecond + *fraction;
}

Wide times_unit(Wide billionths, Duration unit) {
  return billionths / kSecond * unit + billionths % kSecond * unit / kSecond;
}

std::optional<Duration> zone_offset(std::string_view text) {
  if (text.empty() || text == "Z") return 0;
  const bool west = take(text, '-');
  unsigned hours = 0;
  unsigned minutes = 0;
  if (!(west || take(text, '+')) || !take_digits(text, 2, hours) || !take(text, ':') ||
      !take_digits(text, 2, minutes) || !text.empty() || minutes > 59 || hours * 60 + minutes > 14 * 60) {
    return std::nullopt;
  }
  return (west ? -1 : 1) * (hours * kHour + minutes * kMinute);
}

char* write_digits(char* out, std::int64_t number, int count) {
  auto rest = static_cast<std::uint32_t>(number);
  for (int place = count - 1; place >= 0; --place, rest /= 10)
    out[place] = static_cast<char>('0' + rest % 10);
  return out + count;
}

char* write_fraction(char* out, Duration nanoseconds) {
  if (nanoseconds == 0) return out;
  *out++ = '.';
  out = nanoseconds % kMillisecond == 0 ? write_digits(out, nanoseconds / kMillisecond, 3)
                                        : write_digits(out, nanoseconds, 9);
  while (out[-1] == '0') --out;
  return out;
}

struct Unit {
  Duration length;
  std::array<std::string_view, 5> names;
};

constexpr std::array<Unit, 7> kUnits{{
    {kDay, {"d", "day", "days"}},
    {kHour, {"h", "hr", "hrs", "hour", "hours"}},
    {kMinute, {"m", "min", "mins", "minute", "minutes"}},
    {kSecond, {"s", "sec", "secs", "second", "seconds"}},
    {kMillisecond, {"ms", "msec", "msecs", "millisecond", "milliseconds"}},
    {kMicrosecond, {"us", "microsecond", "microseconds"}},
    {1, {"ns", "nanosecond", "nanoseconds"}},
}};

}  // namespace

std::optional<Time> parse_date_time(std::string_view text) {
  unsigned year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0;
  if (!(take_digits(text, 4, year) && take(text, '-') && take_digits(text, 2, month) && take(text, '-') &&
        take_digits(text, 2, day) && take(text, 'T') && take_digits(text, 2, hour) && take(text, ':') &&
        take_digits(text, 2, minute) && take(text, ':') && take_digits(text, 2, second))) {
    return std::nullopt;
  }
  const auto fraction = take(text, '.') ? take_fraction(text) : 0;
  const auto offset = zone_offset(text);
  const auto date =
      std::chrono::year(static_cast<int>(year)) / std::chrono::month(month) / std::chrono::day(day);
  if (!fraction || !offset || !date.ok() || minute > 59 || second > 59) return std::nullopt;
  const Duration of_day = hour * kHour + minute * kMinute + second * kSecond + *fraction;
  if (of_day > kDay) return std::nullopt;
  return narrowed(Wide{std::chrono::sys_days(date).time_since_epoch().count()} * kDay + of_day - *offset);
}

char* write_time(char* out, Time time) {
  const bool before_midnight = time % kDay < 0;
  const Duration of_day = time % kDay + (before_midnight ? kDay : 0);
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(time / kDay - (before_midnight ? 1 : 0)))};
  const auto field = [&out](std::int64_t number, int digits, char separator) {
    out = write_digits(out, number, digits);
    *out++ = separator;
  };
  field(static_cast<int>(date.year()), 4, '-');
  field(static_cast<unsigned>(date.month()), 2, '-');
  field(static_cast<unsigned>(date.day()), 2, 'T');
  field(of_day / kHour, 2, ':');
  field(of_day / kMinute % 60, 2, ':');
  out = write_fraction(write_digits(out, of_day / kSecond % 60, 2), of_day % kSecond);
  *out++ = 'Z';
  return out;
}

std::string format_time(Time time) {
  std::array<char, kMaxTimeLength> text{};
  return {text.data(), write_time(text.data(), time)};
}

std::optional<Duration> parse_iso_duration(std::string_view text) {
  const bool negative = take(text, '-');
  if (!take(text, 'P') || text.empty()) return std::nullopt;
  Wide total = 0;
  const auto take_part = [&](char letter, Duration unit) {
    std::string_view rest = text;
    if (const auto amount = take_amount(rest); amount && take(rest, letter)) {
      total += times_unit(*amount, unit);
      text = rest;
    }
  };
  take_part('D', kDay);
  if (text.size() > 1 && take(text, 'T')) {
    take_part('H', kHour);
    take_part('M', kMinute);
    take_part('S', kSecond);
  }
  if (!text.empty()) return std::nullopt;
  return narrowed(negative ? -total : total);
}

std::string format_iso_duration(Duration duration) {
  if (duration == 0) return "PT0S";
  std::string text = duration < 0 ? "-P" : "P";
  const Duration length = duration < 0 ? -std::max(duration, -kForever) : duration;
  if (length >= kDay) text += fmt::format("{}D", length / kDay);
  if (length % kDay != 0) text += 'T';
  if (const auto hours = length % kDay / kHour; hours != 0) text += fmt::format("{}H", hours);
  if (const auto minutes = length % kHour / kMinute; minutes != 0) text += fmt::format("{}M", minutes);
  if (length % kMinute != 0) {
    std::array<char, 16> fraction{};
    write_fraction(fraction.data(), length % kSecond)[0] = '\0';
    text += fmt::format("{}{}S", length % kMinute / kSecond, fraction.data());
  }
  return text;
}

std::optional<Duration> parse_duration(std::string_view text) {
  if (text.starts_with('P')) return parse_iso_duration(text);
  const auto amount = take_amount(text);
  text = trimmed(text);
  if (!amount || text.empty()) return std::nullopt;
  for (const Unit& unit : kUnits) {
    for (const std::string_view name : unit.names) {
      if (equal_ignoring_case(name, text)) return narrowed(times_unit(*amount, unit.length));
    }
  }
  return std::nullopt;
}

std::string format_duration(Duration duration) {
  if (duration == 0) return "0s";
  const Unit& unit = *std::ranges::find_if(kUnits, [&](const Unit& u) { return duration % u.length == 0; });
  return fmt::format("{}{}", duration / unit.length, unit.names.front());
}

}  // namespace semcep::model
