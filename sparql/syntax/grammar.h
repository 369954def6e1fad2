#pragma once

#include "sparql/parser.h"
#include "sparql/syntax/tree.h"

namespace semcep::sparql::syntax {

enum class Start : std::uint8_t { kQuery, kWindowedQuery, kUpdate, kGroup, kExpression, kTerm };

// Reads one `start` at `offset`, and moves `offset` past it. Throws model::SyntaxError.
Tree read(Start start, const ParseContext& context, std::size_t& offset);

}  // namespace semcep::sparql::syntax
