// Dates and times as they are written: with their zone, and in years that an inline time cannot hold.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "model/term_table.h"
#include "sparql/function.h"

namespace semcep::sparql {

struct Moment {
  enum class Type : std::uint8_t { kDateTime, kDate, kYearMonth, kYear };

  Type type = Type::kDateTime;
  std::int64_t day = 0;  // since 1970, on the local calendar
  model::Duration time_of_day = 0;
  std::string_view zone;  // empty, `Z` or such as `-05:00`
  model::Duration offset = 0;

  // The day and the time of day in UTC, which is also the zone of a moment that names none.
  [[nodiscard]] std::pair<std::int64_t, model::Duration> instant() const;
};

// Empty unless `value` is a well-formed xsd:dateTime, date, gYearMonth or gYear.
std::optional<Moment> as_moment(model::Value value, const model::TermTable& terms);

// `function` is one of kYear to kTz.
model::Value part_of_moment(Function function, model::Value value, model::TermTable& terms);

// Arithmetic with a time, a date or a duration; `op` is one of kAdd to kDivide.
model::Value calculate_times(Function op, model::Value left, model::Value right, model::TermTable& terms);

// `datatype` is xsd:dateTime or xsd:date.
model::Value convert_moment(Moment moment, std::string_view datatype, model::TermTable& terms);

}  // namespace semcep::sparql
