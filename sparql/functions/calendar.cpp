#include "sparql/functions/calendar.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <string>

#include <fmt/core.h>

#include "model/lexical.h"
#include "model/vocabulary.h"
#include "sparql/functions/numbers.h"

namespace semcep::sparql {
namespace {

using model::Duration;
using model::kDay;
using model::Kind;
using model::TermTable;
using model::Value;
using Type = Moment::Type;

__extension__ using Wide = __int128;

// A year whose calendar has every day, and which an inline time can hold.
constexpr std::chrono::year kLeapYear{2000};

struct Format {
  std::string_view name;
  Type type;
  std::string_view missing;  // what makes a whole xsd:dateTime of it
};

constexpr std::array<Format, 5> kFormats{{
    {"dateTime", Type::kDateTime, ""},
    {"dateTimeStamp", Type::kDateTime, ""},
    {"date", Type::kDate, "T00:00:00"},
    {"gYearMonth", Type::kYearMonth, "-01T00:00:00"},
    {"gYear", Type::kYear, "-01-01T00:00:00"},
}};

// Whole days, rounded down, and the rest.
std::pair<std::int64_t, Duration> split_days(Duration span) {
  const Duration rest = span % kDay;
  return rest < 0 ? std::pair(span / kDay - 1, rest + kDay) : std::pair(span / kDay, rest);
}

std::chrono::year_month_day date_of(std::int64_t day) {
  return std::chrono::sys_days(std::chrono::days(day));
}

std::string_view zone_of(std::string_view text) {
  constexpr std::size_t kLength = 6;
  if (text.ends_with('Z')) return text.substr(text.size() - 1);
  if (text.size() < kLength) return {};
  const std::string_view tail = text.substr(text.size() - kLength);
  return (tail[0] == '+' || tail[0] == '-') && tail[3] == ':' ? tail : std::string_view();
}

// All but the year is left to model::parse_date_time, as a time in kLeapYear.
std::optional<Moment> parse_moment(std::string_view text, const Format& format) {
  const std::string_view zone = zone_of(text);
  text.remove_suffix(zone.size());
  const std::string_view year_text = text.substr(0, text.find('-', 1));
  const auto year = model::parse_integer(year_text);
  if (!year || *year < -9999 || *year > 9999 || year_text.size() != (text[0] == '-' ? 5 : 4) ||
      text[0] == '+')
    return std::nullopt;

  std::string local =
      fmt::format("{}{}{}", static_cast<int>(kLeapYear), text.substr(year_text.size()), format.missing);
  const auto time = model::parse_date_time(local + 'Z');
  const auto zoned = model::parse_date_time(local.append(zone));
  if (!time || !zoned) return std::nullopt;
  const int day_ends = local.find("T24") == std::string::npos ? 0 : 1;
  const auto [day, time_of_day] = split_days(*time);
  const auto in_leap_year = date_of(day - day_ends);
  const auto date = std::chrono::year(static_cast<int>(*year)) / in_leap_year.month() / in_leap_year.day();
  if (!date.ok()) return std::nullopt;
  return Moment{format.type, std::chrono::sys_days(date).time_since_epoch().count() + day_ends, time_of_day,
                zone, *time - *zoned};
}

Value duration_of(Wide span) {
  return span > model::kDawn && span < model::kForever ? Value::duration(static_cast<Duration>(span))
                                                       : Value();
}

Value scaled(Function op, Duration span, const Number& factor) {
  const long double by = factor.value.to_double();
  const long double result = std::round(op == Function::kMultiply ? span * by : span / by);
  return std::abs(result) < 0x1p63L ? duration_of(static_cast<Wide>(result)) : Value();
}

Value calculate_durations(Function op, Duration left, Duration right, TermTable& terms) {
  switch (op) {
    case Function::kAdd: return duration_of(Wide{left} + right);
    case Function::kSubtract: return duration_of(Wide{left} - right);
    case Function::kDivide:
      return calculate_numbers(op, {.value = Value::integer(left)}, {.value = Value::integer(right)}, terms);
    default: return {};
  }
}

Value moved(Moment moment, Duration span, TermTable& terms) {
  if (moment.type > Type::kDate) return {};
  const auto [days, rest] = split_days(span);
  const auto [carry, time_of_day] = split_days(moment.time_of_day + rest);
  moment.day += days + carry;
  moment.time_of_day = time_of_day;
  return convert_moment(moment, moment.type == Type::kDate ? model::xsd::kDate : model::xsd::kDateTime,
                        terms);
}

Value difference(const Moment& left, const Moment& right) {
  if (left.type != right.type || left.type > Type::kDate) return {};
  return duration_of(Wide{left.day - right.day} * kDay + (left.time_of_day - left.offset) -
                     (right.time_of_day - right.offset));
}

Value with_duration(Function op, Value other, Duration span, TermTable& terms) {
  if (op == Function::kMultiply || op == Function::kDivide) {
    const auto factor = as_number(other, terms);
    return factor ? scaled(op, span, *factor) : Value();
  }
  const auto moment = as_moment(other, terms);
  if (!moment || span == model::kDawn) return {};
  return moved(*moment, op == Function::kAdd ? span : -span, terms);
}

}  // namespace

std::pair<std::int64_t, Duration> Moment::instant() const {
  const auto [carry, in_utc] = split_days(time_of_day - offset);
  return {day + carry, in_utc};
}

std::optional<Moment> as_moment(Value value, const TermTable& terms) {
  if (value.kind() == Kind::kDateTime) {
    const auto [day, time_of_day] = split_days(value.as_time());
    return Moment{Type::kDateTime, day, time_of_day, "Z"};
  }
  const std::string_view datatype = terms.datatype(value);
  if (!datatype.starts_with(model::xsd::kPrefix)) return std::nullopt;
  const auto* format =
      std::ranges::find(kFormats, datatype.substr(model::xsd::kPrefix.size()), &Format::name);
  return format == kFormats.end() ? std::nullopt : parse_moment(terms.text(value), *format);
}

Value part_of_moment(Function function, Value value, TermTable& terms) {
  const auto moment = as_moment(value, terms);
  if (!moment) return {};
  const auto date = date_of(moment->day);
  const auto if_in = [&](Type coarsest, Value part) { return moment->type <= coarsest ? part : Value(); };
  const Duration time = moment->time_of_day;
  switch (function) {
    case Function::kYear: return Value::integer(static_cast<int>(date.year()));
    case Function::kMonth:
      return if_in(Type::kYearMonth, Value::integer(static_cast<unsigned>(date.month())));
    case Function::kDay: return if_in(Type::kDate, Value::integer(static_cast<unsigned>(date.day())));
    case Function::kHours: return if_in(Type::kDateTime, Value::integer(time / model::kHour));
    case Function::kMinutes: return if_in(Type::kDateTime, Value::integer(time / model::kMinute % 60));
    case Function::kSeconds: return if_in(Type::kDateTime, Value::decimal({time % model::kMinute, 9}));
    case Function::kTimezone: return moment->zone.empty() ? Value() : Value::duration(moment->offset);
    default: return terms.string(moment->zone);
  }
}

Value calculate_times(Function op, Value left, Value right, TermTable& terms) {
  const Value first = terms.denoted(left);
  const Value second = terms.denoted(right);
  if (second.kind() == Kind::kDuration) {
    if (first.kind() == Kind::kDuration)
      return calculate_durations(op, first.as_duration(), second.as_duration(), terms);
    return op == Function::kDivide ? Value() : with_duration(op, left, second.as_duration(), terms);
  }
  if (first.kind() == Kind::kDuration)
    return op == Function::kSubtract ? Value() : with_duration(op, right, first.as_duration(), terms);
  const auto later = as_moment(left, terms);
  const auto earlier = as_moment(right, terms);
  return op == Function::kSubtract && later && earlier ? difference(*later, *earlier) : Value();
}

Value convert_moment(Moment moment, std::string_view datatype, TermTable& terms) {
  const auto date = date_of(moment.day);
  const int year = static_cast<int>(date.year());
  if (moment.type > Type::kDate || std::abs(year) > 9999) return {};
  std::string text = fmt::format("{}{:04}-{:02}-{:02}", year < 0 ? "-" : "", std::abs(year),
                                 static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  if (datatype == model::xsd::kDateTime) {
    const std::string on_first_day = model::format_time(moment.time_of_day);
    text.append(on_first_day, on_first_day.find('T')).pop_back();
  }
  return terms.literal(text.append(moment.zone), datatype);
}

}  // namespace semcep::sparql
