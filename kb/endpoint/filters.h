#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/term_table.h"
#include "sparql/algebra.h"

namespace semcep::kb::endpoint {

// The ways to write a term. Virtuoso tells "a" from "a"^^xsd:string.
std::vector<std::string> spellings(model::Value term, const model::TermTable& terms);

// A server's test that passes at least what `filter` does. `name` is empty for a variable it cannot see.
std::optional<std::string> relaxed_filter(const sparql::Expression& filter,
                                          const std::function<std::string(sparql::Slot)>& name,
                                          const model::TermTable& terms);

}  // namespace semcep::kb::endpoint
