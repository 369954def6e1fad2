// The algebra as SPARQL text on one line, which parses back to the same meaning under the same BASE.
// No term can end its token early. To that end, characters that no IRI may hold are percent-encoded.
#pragma once

#include <functional>
#include <string>

#include "model/term_table.h"
#include "sparql/algebra.h"

namespace semcep::sparql {

struct Prologue;

struct PrintStyle {
  const model::TermTable& terms;
  std::function<std::string(Slot)> name;  // the whole token, such as `?x` or `t.symbol`
  const Prologue* prologue = nullptr;     // shortens IRIs where it can
};

// Names slots as they were written, and hidden ones so that they clash with none. Borrows `variables`.
std::function<std::string(Slot)> written_names(const Variables& variables);

std::string to_sparql(model::Value term, const PrintStyle& style);
std::string to_sparql(const TriplePattern& triple, const PrintStyle& style);  // without the final dot
std::string to_sparql(const Expression& expression, const PrintStyle& style);
std::string to_sparql(const Pattern& pattern, const PrintStyle& style);  // a group, with its braces

}  // namespace semcep::sparql
