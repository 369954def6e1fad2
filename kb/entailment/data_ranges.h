// OWL 2 data ranges as SPARQL filters. They go by value: 5.0 is an xsd:integer, and 5 is no xsd:double.
#pragma once

#include <optional>

#include "kb/entailment/axioms.h"
#include "sparql/algebra.h"

namespace semcep::kb::entailment {

// Holds if `slot` is in `range`. Empty if that has a facet or form that is unknown, or nests without end.
std::optional<sparql::Expression> in_data_range(const Axioms& axioms, model::Value range, sparql::Slot slot);

// Holds if `slot` has the value of `literal`, however it is spelled.
sparql::Expression has_value(model::TermTable& terms, model::Value literal, sparql::Slot slot);

}  // namespace semcep::kb::entailment
