#pragma once

#include <optional>

#include "patterns/syntax/tree.h"

namespace semcep::patterns::syntax {

// Reads the statement at `offset` and moves past it. A program is read one statement at a time, since
// PREFIX and PARAM change what the later ones mean. Throws model::SyntaxError.
Statement parse_statement(const sparql::ParseContext& context, std::size_t& offset);

}  // namespace semcep::patterns::syntax
