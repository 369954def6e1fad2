#include "engine/testing/case_file.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "engine/text_file.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::engine::testing {
namespace {

namespace fs = std::filesystem;
using model::UsageError;

constexpr std::string_view kOwnFolder = "$HERE";

// The name in a line `-- name --`.
std::optional<std::string> section_opened_by(std::string_view line) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.size() < 7 || !line.starts_with("-- ") || !line.ends_with(" --")) return std::nullopt;
  const std::string_view name = line.substr(3, line.size() - 6);
  if (name.find_first_of(" \t") != std::string_view::npos) return std::nullopt;
  return std::string(name);
}

bool stays_inside(const std::string& name) {
  const fs::path path(name);
  const auto is_odd = [](const fs::path& part) { return part.empty() || part == "." || part == ".."; };
  return path.is_relative() && name.find('\0') == std::string::npos &&
         std::none_of(path.begin(), path.end(), is_odd);
}

// True if the paths are equal, or one would have to be a folder of the other.
bool collide(const fs::path& left, const fs::path& right) {
  const auto ends = std::mismatch(left.begin(), left.end(), right.begin(), right.end());
  return ends.first == left.end() || ends.second == right.end();
}

void replace_all(std::string& text, std::string_view old_part, std::string_view new_part) {
  for (auto at = text.find(old_part); at != std::string::npos; at = text.find(old_part, at + new_part.size()))
    text.replace(at, old_part.size(), new_part);
}

class CaseReader {
 public:
  explicit CaseReader(const std::string& path) : case_{.path = path} {}

  Case read() && {
    const std::string content = read_text_file(case_.path, "a case");
    for (std::string_view rest = content; !rest.empty();) {
      const std::string_view line = take_line(rest);
      ++line_;
      if (const auto name = section_opened_by(line)) {
        open(*name);
      } else if (!sections_.empty()) {
        add(line);
      }
    }
    check_complete();
    return std::move(case_);
  }

 private:
  [[noreturn]] void refuse(const std::string& message, const std::string& hint = {}) const {
    throw UsageError(fmt::format("{}:{}: {}", case_.path, line_, message), hint);
  }

  void open(const std::string& name) {
    if (!stays_inside(name)) {
      refuse(fmt::format("'{}' is not a file inside the scratch folder", model::printable(name)),
             "give a relative path without '.' or '..'");
    }
    for (const std::string& earlier : sections_) {
      if (!collide(name, earlier)) continue;
      refuse(fmt::format("'{}' clashes with the earlier section '{}'", model::printable(name),
                         model::printable(earlier)));
    }
    static const std::array<std::string, 3> kSpecial{"command", "expected", "error"};
    if (const auto meant = model::closest_name(model::lowered(name), kSpecial);
        meant && *meant != name && name.find('.') == std::string::npos) {
      refuse(fmt::format("the section '{}' would be taken for a file", model::printable(name)),
             fmt::format("did you mean '{}'?", *meant));
    }
    sections_.push_back(name);
    if (name == "expected") {
      case_.expected.emplace();
    } else if (name != "command" && name != "error") {
      case_.files.emplace(name, "");
    }
  }

  void add(std::string_view line) {
    const std::string& section = sections_.back();
    if (const auto file = case_.files.find(section); file != case_.files.end()) {
      file->second += line;
      return;
    }
    line = model::trimmed(line);
    if (line.empty()) return;
    if (section == "command") {
      add_command(line);
    } else if (section == "expected") {
      add_row(line);
    } else if (has_status_) {
      case_.messages.emplace_back(line);
    } else {
      set_status(line);
    }
  }

  void add_command(std::string_view line) {
    std::optional<Arguments> words = split_words(line);
    if (!words) refuse("this command has a quote that is not closed");
    if (words->empty()) return;
    if (words->front() == "semcep") refuse("a command is only the arguments", "leave out 'semcep'");
    if (words->front() == "test") refuse("a case cannot run 'test', which could run that case again");
    const std::string folder = fs::absolute(case_.path).parent_path();
    for (std::string& word : *words) replace_all(word, kOwnFolder, folder);
    case_.commands.push_back(std::move(*words));
  }

  void add_row(std::string_view line) {
    try {
      case_.expected->push_back(parse_row(line));
    } catch (const std::invalid_argument& error) {
      refuse(fmt::format("this expected row is not JSON: {}", error.what()), "write one object on each line");
    }
  }

  void set_status(std::string_view line) {
    unsigned char status = 0;
    const char* end = line.data() + line.size();
    const auto parsed = std::from_chars(line.data(), end, status);
    if (parsed.ec != std::errc() || parsed.ptr != end) {
      refuse(fmt::format("'{}' is not an exit status", model::printable(line)),
             "'-- error --' starts with a line such as 1 or 2");
    }
    case_.status = status;
    has_status_ = true;
  }

  void check_complete() const {
    if (case_.commands.empty()) {
      throw UsageError(case_.path + ": this case has no command",
                       "add a line '-- command --', and the arguments below it");
    }
    if (!has_status_ && std::ranges::count(sections_, "error") > 0)
      throw UsageError(case_.path + ": '-- error --' has no exit status");
    if (!has_status_ && !case_.expected) {
      throw UsageError(case_.path + ": this case expects nothing",
                       "add '-- expected --' with the rows, or '-- error --' with an exit status");
    }
  }

  Case case_;
  std::vector<std::string> sections_;
  std::size_t line_ = 0;
  bool has_status_ = false;
};

std::set<std::string> case_files_at(const std::string& place) {
  std::set<std::string> paths;
  try {
    if (!fs::exists(place)) throw UsageError(fmt::format("there is no '{}'", model::printable(place)));
    if (!fs::is_directory(place)) return {place};
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(place)) {
      if (entry.path().extension() == ".case" && !entry.is_directory()) paths.insert(entry.path());
    }
  } catch (const fs::filesystem_error& error) {
    throw UsageError(fmt::format("cannot read all of {}: {}", place, error.code().message()));
  }
  if (paths.empty()) throw UsageError(fmt::format("there is no .case file under {}", place));
  return paths;
}

}  // namespace

std::vector<Case> read_cases(const std::vector<std::string>& places) {
  std::vector<Case> cases;
  for (const std::string& place : places) {
    for (const std::string& path : case_files_at(place)) cases.push_back(CaseReader(path).read());
  }
  return cases;
}

std::optional<Arguments> split_words(std::string_view line) {
  Arguments words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (quote == 0 && (c == ' ' || c == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const char next = at + 1 < line.size() ? line[at + 1] : '\0';
    const bool escapable = quote == 0 ? next != '\0' : quote == '"' && (next == '"' || next == '\\');
    if (c == '\\' && escapable) {
      words.back() += line[++at];
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) return std::nullopt;
  return words;
}

}  // namespace semcep::engine::testing
