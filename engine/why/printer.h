#pragma once

#include <string>

#include "model/term_table.h"
#include "patterns/program.h"

namespace semcep::engine::why {

// `?x`, or `a.price`.
std::string name_of(const sparql::Variables& variables, sparql::Slot slot);

// Prints the parts of a block in the user's terms: PREV and NOW() stand where they were written.
struct Printer {
  const patterns::Program& program;
  const model::TermTable& terms;
  const sparql::Variables& variables;

  [[nodiscard]] std::string operator()(const sparql::TriplePattern& triple) const;
  [[nodiscard]] std::string operator()(const sparql::Pattern& pattern) const;
  [[nodiscard]] std::string operator()(const sparql::Expression& expression) const;
};

}  // namespace semcep::engine::why
