#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace semcep::engine {

struct CheckOptions {
  std::string program;                 // a path
  std::vector<std::string> knowledge;  // `[name=]source`; only the names matter
  std::map<std::string, std::string> params;
};

struct CheckReport {
  std::string diagnostics;  // rendered, in the order of the text
  std::size_t errors = 0;
  std::size_t warnings = 0;
};

// Reads the program, and neither events nor knowledge. Throws model::UsageError for a file that it cannot
// read, or a param that is unknown or unfit.
CheckReport check(const CheckOptions& options);

}  // namespace semcep::engine
