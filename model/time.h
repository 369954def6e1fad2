#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace semcep::model {

using Time = std::int64_t;      // nanoseconds since 1970 in UTC: the years 1678 to 2261
using Duration = std::int64_t;  // nanoseconds

inline constexpr Time kDawn = std::numeric_limits<Time>::min();
inline constexpr Time kForever = std::numeric_limits<Time>::max();

inline constexpr Duration kMicrosecond = 1'000;
inline constexpr Duration kMillisecond = 1'000 * kMicrosecond;
inline constexpr Duration kSecond = 1'000 * kMillisecond;
inline constexpr Duration kMinute = 60 * kSecond;
inline constexpr Duration kHour = 60 * kMinute;
inline constexpr Duration kDay = 24 * kHour;

// `time + span`, stopping at the ends of time instead of wrapping.
constexpr Time shifted(Time time, Duration span) {
  Time sum = 0;
  if (__builtin_add_overflow(time, span, &sum)) return span > 0 ? kForever : kDawn;
  return sum;
}

// Reads an xsd:dateTime; one without a zone is UTC. Empty if malformed or out of range.
std::optional<Time> parse_date_time(std::string_view text);

// Writes `2014-05-27T09:30:12.25Z` and returns its end. `out` needs kMaxTimeLength bytes.
inline constexpr std::size_t kMaxTimeLength = 32;
char* write_time(char* out, Time time);
std::string format_time(Time time);

// Reads an xsd:dayTimeDuration, such as `-P1DT0.5S`.
std::optional<Duration> parse_iso_duration(std::string_view text);
std::string format_iso_duration(Duration duration);

// Reads a duration of the language: `500ms`, `1.5h`, `2 minutes` or `PT5M`.
std::optional<Duration> parse_duration(std::string_view text);
// In the largest unit of the language that divides it: `90s`.
std::string format_duration(Duration duration);

}  // namespace semcep::model
