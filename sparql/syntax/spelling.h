// Single tokens for the printer. No text, however it came to be, can end one early.
#pragma once

#include <string>
#include <string_view>

#include "sparql/parser.h"

namespace semcep::sparql::syntax {

// For where the grammar wants a variable and none is meant.
inline constexpr std::string_view kUnusedVariable = "?_never_bound";

// Whether the text of the literal, read as a number, gives that literal.
bool is_bare_number(const model::TermView& literal);

std::string spell_iri(std::string_view iri, const Prologue* prologue);
// A name of the pattern language, in backticks where it needs them.
std::string spell_name(std::string_view name);

}  // namespace semcep::sparql::syntax
