#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace semcep::engine {

// The state of a run between two rounds, in named parts. Each is read by itself, so an edited program takes
// those that still fit. docs/operations.md lists them.
class Checkpoint {
 public:
  static constexpr std::size_t kChecksumLength = 16;

  // With a version, and a checksum at the end.
  [[nodiscard]] std::string encoded() const;
  // None if the bytes are damaged. Throws model::DataError, which calls them `name`, if their format is
  // newer.
  [[nodiscard]] static std::optional<Checkpoint> decoded(std::string_view bytes, const std::string& name);
  // For bytes that a caller has kept. Throws model::DataError in both cases.
  [[nodiscard]] static Checkpoint from_state(std::string_view bytes);

  // Empty if there is none.
  [[nodiscard]] std::string_view part(const std::string& name) const {
    const auto found = parts.find(name);
    return found == parts.end() ? std::string_view() : found->second;
  }

  std::map<std::string, std::string> parts;
};

}  // namespace semcep::engine
