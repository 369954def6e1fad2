#pragma once

#include <string>
#include <string_view>

#include "sparql/parser.h"

namespace semcep::tests {

// Declares `:`, `xsd:`, `rdf:` and `math:`.
const sparql::Prologue& usual_prologue();

// The algebra in prefix notation, which owes nothing to the printer's rules for brackets and groups.
// Parameters have their names; so have variables if `with_names`, and the rest are numbered as they come.
std::string outline(const sparql::Pattern& pattern, const sparql::Variables& variables,
                    const model::TermTable& terms, bool with_names = true);

// The pattern and the modifiers of a query, as a subquery.
sparql::Pattern as_subquery(const sparql::Query& query);

// Checks that printing `query` and parsing that gives the same algebra.
void check_round_trip(const sparql::Query& query, model::TermTable& terms);

// Parses pieces of one statement of a program, in which $limit is 3.
struct Statement {
  model::TermTable terms;
  sparql::Variables variables;
  sparql::Extensions extensions{.params = {{"limit", model::Value::integer(3)}}};
  std::size_t offset = 0;

  sparql::ParseContext context(std::string_view text) {
    return {text, 0, terms, usual_prologue(), variables, &extensions};
  }
  sparql::Pattern group(std::string_view text);
};

}  // namespace semcep::tests
