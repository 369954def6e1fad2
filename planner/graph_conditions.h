// Conditions on streams whose events carry graphs.
#pragma once

#include <string>
#include <vector>

#include "patterns/conditions.h"

namespace semcep::planner {

// The condition as it applies to the events of `stream`, which is one of those of its source.
patterns::Condition on_stream(patterns::Condition condition, const patterns::Program& program,
                              std::size_t stream);

// False for a condition with no triple, such as one of filters alone.
bool has_triples(const patterns::Condition& condition);

// As SPARQL, with attributes under the stream's name.
std::string text_of(const patterns::Condition& condition, const sparql::Variables& variables,
                    const patterns::Program& program, const model::TermTable& terms);

// `ticks.price`, or `NOW()` for the column after the attributes.
std::string column_text(const model::Schema& schema, std::size_t column);

}  // namespace semcep::planner
