#pragma once

#include <string_view>

#include "model/term_table.h"

namespace semcep::sparql {

// XPath's constructor functions (17.5), and those of the derived integers, dates and durations.
// Unbound where there is no such cast or the value does not fit.
model::Value cast(model::Value value, std::string_view datatype, model::TermTable& terms);

}  // namespace semcep::sparql
