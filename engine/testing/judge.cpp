#include "engine/testing/judge.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include "engine/testing/child.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::engine::testing {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kErrorLinesShown = 12;
constexpr std::size_t kBytesShown = 500;

class ScratchFolder {
 public:
  ScratchFolder() {
    std::error_code error;
    path_ = fs::temp_directory_path(error) / "semcep-case-XXXXXX";
    if (!error && mkdtemp(path_.data()) == nullptr) error.assign(errno, std::generic_category());
    if (error) {
      throw model::DataError("cannot make a scratch folder: " + error.message(),
                             "set TMPDIR to a folder with room");
    }
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

  void write_files(const Case& test) const {
    for (const auto& [name, content] : test.files) {
      const fs::path file = fs::path(path_) / name;
      std::error_code error;
      fs::create_directories(file.parent_path(), error);
      if (!error && (std::ofstream(file, std::ios::binary) << content).flush()) continue;
      throw model::DataError(fmt::format("{}: cannot write '{}' to {}: {}", test.path, model::printable(name),
                                         path_, std::generic_category().message(errno)));
    }
  }

 private:
  std::string path_;
};

// The outcome of the first command that fails, or else of the last.
Outcome run_commands(const Case& test, const TestOptions& options, const std::atomic<bool>& stop) {
  const ScratchFolder folder;
  folder.write_files(test);
  std::vector<Arguments> commands = test.commands;
  if (Arguments& last = commands.back(); last.front() == "run")
    last.insert(last.end(), options.extra.begin(), options.extra.end());

  Outcome outcome;
  for (Arguments& command : commands) {
    outcome = run_child(std::move(command), folder.path(), options.time_limit, stop);
    if (outcome.status != 0) break;
  }
  return outcome;
}

std::vector<std::string> faults_of_ending(const Case& test, const Outcome& outcome) {
  std::vector<std::string> lines;
  if (outcome.status != test.status)
    lines.push_back(fmt::format("expected exit status {}, but got {}", test.status, outcome.ending));
  for (const std::string& message : test.messages) {
    if (outcome.errors.find(message) == std::string::npos)
      lines.push_back(fmt::format("standard error lacks: {}", model::printable(message, kBytesShown)));
  }
  return lines;
}

void quote(std::string_view errors, std::vector<std::string>& lines) {
  for (std::size_t count = 0; count < kErrorLinesShown && !errors.empty(); ++count) {
    std::string_view line = take_line(errors);
    if (line.ends_with('\n')) line.remove_suffix(1);
    lines.push_back(fmt::format("> {}", model::printable(line, kBytesShown)));
  }
  if (!errors.empty()) lines.emplace_back("> ...");
}

}  // namespace

std::vector<std::string> judge(const Case& test, const TestOptions& options, const std::atomic<bool>& stop) {
  const Outcome outcome = run_commands(test, options, stop);
  if (std::vector<std::string> lines = faults_of_ending(test, outcome); !lines.empty()) {
    quote(outcome.errors, lines);
    return lines;
  }
  if (!test.expected) return {};
  return differences(outcome.output, *test.expected);
}

}  // namespace semcep::engine::testing
