#include "connectors/cells/time_reader.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "model/diagnostic.h"
#include "model/lexical.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using model::Duration;
using model::is_digit;
using model::kSecond;
using model::Time;
__extension__ using Wide = __int128;

constexpr Problem kOutOfRange{"is not within the years 1678 to 2261"};
constexpr Problem kNoSuchTime{"is no day of the calendar or no time of day"};
constexpr Problem kNotFormat{"does not fit the attribute's FORMAT"};
constexpr Problem kNotCompact{"is not a date in digits, as those of the other rows are",
                              R"(for numbers since the epoch, add FORMAT "s", "ms", "us" or "ns")"};
constexpr Problem kOtherClock{
    "has seconds, so the times of the rows before it may have lost their leading zeros",
    "export the times of day with all six digits"};
constexpr Problem kRounded{"has an exponent, and too few digits to give a time",
                           "export it again with all its digits; a spreadsheet rounds long numbers"};

constexpr std::size_t kDateLength = std::string_view("2014-05-27").size();
constexpr std::size_t kSecondsAt = std::string_view("2014-05-27T09:30:").size();

Reading<Time> in_range(Wide time) {
  if (time <= model::kDawn || time >= model::kForever) return &kOutOfRange;
  return static_cast<Time>(time);
}

Duration unit_named(std::string_view name) {
  if (name == "s" || name == "%s") return kSecond;
  if (name == "ms") return model::kMillisecond;
  if (name == "us") return model::kMicrosecond;
  return name == "ns" ? 1 : 0;
}

// `-12`, `12.5` or `12,5`
bool is_plain_number(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const auto* mark = std::ranges::find_if_not(text, is_digit);
  if (mark == text.begin()) return false;
  return mark == text.end() ||
         ((*mark == '.' || *mark == ',') && std::all_of(mark + 1, text.end(), is_digit));
}

// `1.4012262005e9` as `1401226200.5`; empty if it is no such number.
std::string without_exponent(std::string_view text) {
  const std::size_t letter = text.find_first_of("eE");
  if (letter == std::string_view::npos || letter < 3 || is_digit(text[1]) || text.front() == '-' ||
      !is_plain_number(text.substr(0, letter))) {
    return {};
  }
  const auto power = model::parse_integer(text.substr(letter + 1));
  if (!power || *power < 0 || *power > 20) return {};
  std::string digits = std::string(text.substr(0, letter)).erase(1, 1);
  digits.resize(std::max<std::size_t>(digits.size(), *power + 1), '0');
  return digits.insert(*power + 1, 1, '.');
}

// Moves `text` past the digits of a fraction of `unit`.
Duration take_fraction(std::string_view& text, Duration unit) {
  static constexpr std::array<Duration, 9> kWeights{100'000'000, 10'000'000, 1'000'000, 100'000, 10'000,
                                                    1'000,       100,        10,        1};
  Duration billionths = 0;
  std::size_t place = 0;
  for (; place < text.size() && is_digit(text[place]); ++place) {
    if (place < kWeights.size()) billionths += kWeights[place] * (text[place] - '0');
  }
  text.remove_prefix(place);
  return unit == kSecond ? billionths : billionths * unit / kSecond;
}

// Moves `text` past `07` or `07.25`.
std::optional<Duration> take_seconds(std::string_view& text) {
  if (text.size() < 2 || text[0] < '0' || text[0] > '5' || !is_digit(text[1])) return std::nullopt;
  const Duration whole = ((text[0] - '0') * 10 + (text[1] - '0')) * kSecond;
  text.remove_prefix(2);
  if (text.size() < 2 || text[0] != '.' || !is_digit(text[1])) return whole;
  text.remove_prefix(1);
  return whole + take_fraction(text, kSecond);
}

// A spreadsheet drops the zeros of `000930`, and leaves what looks like 09:30.
bool settle_bare_clock(CivilTime& time, Convention& digits, std::size_t row) {
  if (time.bare_clock == 0) return true;
  if (time.bare_clock > 4)
    return digits.witness(Choice::kClockOfSeconds, row) || digits.settled() != Choice::kClockOfMinutes;
  if (!digits.witness(Choice::kClockOfMinutes, row) && digits.settled() == Choice::kClockOfSeconds)
    time.second = std::exchange(time.minute, std::exchange(time.hour, 0));
  return true;
}

}  // namespace

TimeReader::TimeReader(const model::Attribute& attribute)
    : unit_(unit_named(attribute.format)), zone_(attribute.zone) {
  if (unit_ != 0 || attribute.format.empty()) return;
  pattern_ = attribute.format;
  const auto unknown = unknown_directive(pattern_);
  if (!unknown && pattern_.find('%') != std::string::npos) return;
  throw model::UsageError(
      fmt::format(
          "the FORMAT of '{}' has {}", attribute.name,
          unknown ? fmt::format("the unknown directive '{}'", model::printable(*unknown)) : "no directive"),
      R"(write a pattern such as "%d/%m/%Y %H:%M:%S", or a unit since the epoch: "s", "ms", "us" or "ns")");
}

Reading<Time> TimeReader::read(std::string_view text, Convention& order, Convention& digits,
                               std::size_t row) {
  if (!pattern_.empty()) {
    const auto civil = read_formatted_time(text, pattern_);
    return civil ? to_time(*civil) : &kNotFormat;
  }

  if (is_plain_number(text)) return read_number(text, digits, row);
  if (text.size() > 2 && !is_digit(text[1])) {
    // Ten digits reach the seconds.
    constexpr std::size_t kShortestMantissa = std::string_view("1.401226201").size();
    if (const std::string plain = without_exponent(text); !plain.empty())
      return text.find_first_of("eE") < kShortestMantissa ? &kRounded : read_number(plain, digits, row);
  }
  if (unit_ != 0) return &kNotFormat;
  auto civil = read_civil_time(text, order, row);
  if (civil.problem != nullptr) return civil.problem;
  if (!settle_bare_clock(civil.value, digits, row)) return &kOtherClock;
  const auto time = to_time(civil.value);
  if (time.problem == nullptr) remember_minute(text, civil.value, time.value);
  return time;
}

Reading<Time> TimeReader::read_number(std::string_view text, Convention& digits, std::size_t row) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const std::string_view whole = text.substr(0, text.find_first_of(".,"));
  std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  if (unit_ == 0) {
    const bool may_be_date =
        !negative && (whole.size() == 14 || fraction.find_first_not_of('0') == std::string_view::npos);
    auto compact = may_be_date ? read_compact_time(whole) : std::nullopt;
    if (compact && digits.witness(Choice::kCompactDate, row)) {
      compact->nanosecond += static_cast<int>(take_fraction(fraction, kSecond));
      return to_time(*compact);
    }
    if (!digits.witness(Choice::kEpoch, row)) return &kNotCompact;
  }
  const auto count = model::parse_integer(whole);
  if (!count) return &kOutOfRange;
  const Duration unit = unit_ != 0 ? unit_ : epoch_unit(*count);
  const Wide time = Wide{*count} * unit + take_fraction(fraction, unit);
  return in_range(negative ? -time : time);
}

Reading<Time> TimeReader::to_time(const CivilTime& civil) {
  const auto date = std::chrono::year(civil.year) / civil.month / civil.day;
  const int of_day = (civil.hour * 60 + civil.minute) * 60 + civil.second;
  if (!date.ok() || civil.minute > 59 || civil.second > 60 ||
      of_day * kSecond + civil.nanosecond > model::kDay) {
    return &kNoSuchTime;
  }
  const std::int64_t local =
      std::chrono::sys_seconds(std::chrono::sys_days(date)).time_since_epoch().count() + of_day;
  const Reading<int> offset = civil.offset ? Reading(*civil.offset) : zone_.offset_at(local);
  if (offset.problem != nullptr) return offset.problem;
  return in_range(Wide{local - offset.value} * kSecond + civil.nanosecond);
}

[[gnu::flatten]] bool TimeReader::is_in_last_minute(std::string_view text, Time& time) const {
  if (text.size() < kSecondsAt) {
    time = midnight_;
    return !date_.empty() && text == date_;
  }
  if (before_seconds_.empty() || std::memcmp(text.data(), before_seconds_.data(), kSecondsAt) != 0)
    return false;
  text.remove_prefix(kSecondsAt);
  const auto seconds = take_seconds(text);
  if (!seconds || text != after_seconds_) return false;
  time = model::shifted(minute_, *seconds);
  return time != model::kForever;
}

void TimeReader::remember_minute(std::string_view text, const CivilTime& civil, Time time) {
  if (text.size() == kDateLength && text[4] == '-' && std::ranges::all_of(text.substr(0, 4), is_digit)) {
    date_ = text;
    midnight_ = time;
  }
  if (text.size() <= kSecondsAt || text[4] != '-' || text[13] != ':' || text[16] != ':' || civil.hour == 24)
    return;
  std::string_view rest = text.substr(kSecondsAt);
  const auto seconds = take_seconds(rest);
  if (!seconds || rest.starts_with(',') || time < model::kDawn + model::kMinute) return;
  before_seconds_ = text.substr(0, kSecondsAt);
  after_seconds_ = rest;
  minute_ = model::shifted(time, -*seconds);
}

}  // namespace semcep::connectors
