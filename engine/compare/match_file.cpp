#include "engine/compare/match_file.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "model/diagnostic.h"

namespace semcep::engine::compare {
namespace {

std::optional<std::string> next_line(std::ifstream& file) {
  if (std::string line; std::getline(file, line)) return line;
  if (!file.eof()) throw model::DataError("cannot read the matches back from their temporary file");
  return std::nullopt;
}

}  // namespace

MatchFile::MatchFile() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string name = folder + "/semcep-matches-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) {
    throw model::DataError(
        "cannot keep the matches in " + folder + ": " + std::generic_category().message(errno),
        "set TMPDIR to a folder with room");
  }
  unlink(name.c_str());
}

MatchFile::~MatchFile() { close(descriptor_); }

std::string MatchFile::path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

std::optional<Difference> first_difference(const MatchFile& left, const MatchFile& right) {
  std::ifstream left_lines(left.path());
  std::ifstream right_lines(right.path());
  for (std::uint64_t line = 1;; ++line) {
    Difference pair{line, next_line(left_lines), next_line(right_lines)};
    if (pair.left != pair.right) return pair;
    if (!pair.left) return std::nullopt;
  }
}

}  // namespace semcep::engine::compare
