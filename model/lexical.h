// Between the spelling of XSD literals and inline values.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/value.h"

namespace semcep::model {

// Each takes the whole text in XSD's syntax, and is empty if it is malformed or does not fit.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<Decimal> parse_decimal(std::string_view text);  // rounds a fraction that is too fine
std::optional<double> parse_double(std::string_view text);

// True for xsd:integer and the types derived from it.
bool is_integer_datatype(std::string_view datatype);

// The value that a literal denotes; unbound if it is malformed or of a type that is never inline.
// Derived integers give kInteger. Floats, and numbers too large for their own kind, give kDouble.
Value literal_value(std::string_view text, std::string_view datatype);

// The canonical spelling of an inline value: `true`, `42`, `2.0` (decimal), `45` or `1.5E20` (double,
// as XPath casts it to a string), a time in UTC, `PT5M`.
std::string canonical_text(Value value);
std::string_view inline_datatype(Kind kind);

}  // namespace semcep::model
