#pragma once

#include <map>
#include <string>
#include <string_view>

namespace semcep::engine {

// The state of a run between two rounds, in named parts. Each is read by itself, so an edited program takes
// those that still fit. docs/operations.md lists them.
class Checkpoint {
 public:
  // Empty if there is none.
  [[nodiscard]] std::string_view part(const std::string& name) const {
    const auto found = parts.find(name);
    return found == parts.end() ? std::string_view() : found->second;
  }

  std::map<std::string, std::string> parts;
};

}  // namespace semcep::engine
