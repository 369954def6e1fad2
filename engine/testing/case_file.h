// The format is described in docs/testing.md.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/testing/rows.h"

namespace semcep::engine::testing {

using Arguments = std::vector<std::string>;

struct Case {
  std::string path;
  std::vector<Arguments> commands;           // at least one, and none is empty
  std::map<std::string, std::string> files;  // by a relative path that stays inside its folder
  std::optional<std::vector<Row>> expected;
  int status = 0;
  std::vector<std::string> messages;  // what standard error must contain
};

// Reads the given files, and the .case files under the given folders in order of their names.
// Throws model::UsageError if a case is malformed, or a place has none.
std::vector<Case> read_cases(const std::vector<std::string>& places);

// Splits at spaces, with the quotes and backslashes of a shell. Gives nothing if a quote is left open.
std::optional<Arguments> split_words(std::string_view line);

}  // namespace semcep::engine::testing
