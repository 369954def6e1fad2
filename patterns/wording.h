#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sparql/parser.h"

namespace semcep::patterns {

// What each statement of a Program says, whatever its layout, comments and prefixes, and with the values of
// its params. Checkpoints know a statement by it, so its form must not change. It is empty for what no
// statement of its own declares.
struct Wordings {
  std::vector<std::string> streams;
  std::vector<std::string> logical_events;
  std::vector<std::string> complex_events;
  std::vector<std::string> reasoners;
};

// Of the statement from `begin` to `end`, which has been parsed.
std::string wording_of(const sparql::ParseContext& context, std::size_t begin, std::size_t end);

}  // namespace semcep::patterns
