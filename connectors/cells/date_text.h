// Dates and times of day as people write them, or as a FORMAT describes them.
#pragma once

#include <optional>
#include <string_view>

#include "connectors/cells/cell.h"
#include "connectors/cells/conventions.h"

namespace semcep::connectors {

// What a calendar and a clock showed. The fields are not yet checked.
struct CivilTime {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int nanosecond = 0;
  std::optional<int> offset;   // seconds east of UTC
  std::size_t bare_clock = 0;  // the digits of a time of day that is one number with no leading zero
};

// `row` dates the evidence that it gives to `order`.
Reading<CivilTime> read_civil_time(std::string_view text, Convention& order, std::size_t row);

// `20140527`, alone or followed by hhmm, hhmmss or hhmmssfff, in the years 1900 to 2099.
std::optional<CivilTime> read_compact_time(std::string_view digits);

// By a pattern in the manner of strptime.
std::optional<CivilTime> read_formatted_time(std::string_view text, std::string_view format);

// The first directive of the pattern that is not known, if any.
std::optional<std::string_view> unknown_directive(std::string_view format);

}  // namespace semcep::connectors
