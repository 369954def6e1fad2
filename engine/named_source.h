#pragma once

#include <string>
#include <vector>

namespace semcep::engine {

// The argument of --input or --kb.
struct NamedSource {
  std::string name;  // empty if it has none
  std::string location;
};

// Splits `[name=]source` or `<iri>=source`. A URL, a path with a folder and a file that exists may have a `=`
// of their own.
NamedSource split_name(const std::string& argument);

// The names that some of the arguments give.
std::vector<std::string> names_in(const std::vector<std::string>& arguments);

}  // namespace semcep::engine
