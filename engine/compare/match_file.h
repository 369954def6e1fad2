#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace semcep::engine::compare {

// A temporary file for the matches of one run. It has no name in its folder, so no exit leaves it behind.
class MatchFile {
 public:
  MatchFile();
  MatchFile(const MatchFile&) = delete;
  MatchFile& operator=(const MatchFile&) = delete;
  ~MatchFile();

  [[nodiscard]] std::string path() const;

 private:
  int descriptor_;
};

struct Difference {
  std::uint64_t line = 0;           // from 1
  std::optional<std::string> left;  // none: that file has ended
  std::optional<std::string> right;
};

std::optional<Difference> first_difference(const MatchFile& left, const MatchFile& right);

}  // namespace semcep::engine::compare
