// Functions of semcep's own: those for tracking, and the arithmetic of rules.
#pragma once

#include <span>
#include <string_view>

#include "model/term_table.h"
#include "sparql/algebra.h"

namespace semcep::sparql {

inline constexpr std::string_view kExtensions = "urn:semcep:";

// As in answer set programming, two integers give an integer.
inline constexpr std::string_view kQuotient = "quotient";
inline constexpr std::string_view kRemainder = "remainder";
inline constexpr std::string_view kPower = "power";
// Of a point's number and the time between points.
inline constexpr std::string_view kTimeOfPoint = "time";

Expression make_extension(std::string_view name, std::vector<Expression> arguments, model::TermTable& terms);
model::Value call_extension(model::Value iri, std::span<const model::Value> arguments,
                            model::TermTable& terms);

}  // namespace semcep::sparql
