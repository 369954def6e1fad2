#pragma once

#include <cstdint>
#include <deque>
#include <stdexcept>
#include <string>
#include <utility>

namespace semcep::model {

// The bytes [begin, end) of one of the SourceFiles.
struct Span {
  std::uint32_t file = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

enum class Severity : std::uint8_t { kError, kWarning };

struct Diagnostic {
  Span span;
  std::string message;
  std::string hint;
  Severity severity = Severity::kError;
};

// The texts of a program or query, kept so that messages can quote them. They never move.
class SourceFiles {
 public:
  std::uint32_t add(std::string name, std::string text);
  [[nodiscard]] const std::string& name(std::uint32_t file) const { return files_[file].first; }
  [[nodiscard]] std::string_view text(std::uint32_t file) const { return files_[file].second; }
  [[nodiscard]] std::string_view text(Span span) const;

  // `file:line:column`
  [[nodiscard]] std::string place(Span span) const;
  // The place and the message, the line with carets, and the hint. Ends with a line break.
  [[nodiscard]] std::string render(const Diagnostic& diagnostic) const;

 private:
  std::deque<std::pair<std::string, std::string>> files_;
};

// An expected failure, worded for the user: its message names the place and the cause.
class Error : public std::runtime_error {
 public:
  enum class Cause : std::uint8_t {
    kData = 1,   // bad data or a failed source
    kUsage = 2,  // a wrong call or a wrong program
  };

  Error(Cause cause, const std::string& message, const std::string& hint)
      : std::runtime_error(hint.empty() ? message : message + "\nhint: " + hint), cause_(cause) {}
  [[nodiscard]] int exit_status() const { return static_cast<int>(cause_); }

 private:
  Cause cause_;
};

struct DataError : Error {
  explicit DataError(const std::string& message, const std::string& hint = {})
      : Error(Cause::kData, message, hint) {}
};

struct UsageError : Error {
  explicit UsageError(const std::string& message, const std::string& hint = {})
      : Error(Cause::kUsage, message, hint) {}
};

// A wrong program or query. Its message is rendered diagnostics, to be printed as they are.
struct ProgramError : Error {
  explicit ProgramError(const std::string& rendered) : Error(Cause::kUsage, rendered, {}) {}
};

// Thrown by parsers, for their caller to render.
struct SyntaxError : std::runtime_error {
  explicit SyntaxError(Diagnostic found) : std::runtime_error(found.message), diagnostic(std::move(found)) {}
  Diagnostic diagnostic;
};

}  // namespace semcep::model
