// How to go on after a statement that could not be read.
#pragma once

#include <string>

#include "sparql/parser.h"

namespace semcep::patterns::syntax {

struct Recovery {
  std::string name;  // that the statement meant to declare, if any; a param's has its `$`
  std::size_t next = 0;
};

// The statement starts at `begin`, and its mistake is at `mistake`. The next one is taken to be the first
// line from there on that starts with a statement's keyword and is indented no deeper.
Recovery recover(const sparql::ParseContext& context, std::size_t begin, std::size_t mistake);

}  // namespace semcep::patterns::syntax
