#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace semcep::engine::service {

// A diagnostic of a program.
struct Finding {
  // From 1; a column counts characters.
  struct Place {
    std::size_t line = 0;
    std::size_t column = 0;
  };
  bool is_error = true;
  std::string message;
  std::string hint;
  std::string file;  // empty unless it is in an included one
  std::optional<Place> begin;
  std::optional<Place> end;
};

// A request that the service turns down. It has changed nothing.
struct Refusal : std::runtime_error {
  enum class Kind : std::uint8_t {
    kMalformed,
    kUnknown,   // there is no such thing
    kGone,      // no longer
    kConflict,  // not in this state
    kUnfit,     // a wrong program, or a bad event
    kFull,      // try again soon
    kStopping,
  };

  Refusal(Kind kind, const std::string& reason, std::string hint = {})
      : std::runtime_error(reason), kind(kind), hint(std::move(hint)) {}

  Kind kind;
  std::string hint;
  std::optional<std::uint64_t> line;  // of a bad event
  std::vector<Finding> findings;
};

// The message of a model::Error has its hint on a line of its own.
inline Refusal refusal_for(Refusal::Kind kind, const std::string& message) {
  constexpr std::string_view kHint = "\nhint: ";
  const std::size_t hint = message.rfind(kHint);
  return {kind, message.substr(0, hint),
          hint == std::string::npos ? "" : message.substr(hint + kHint.size())};
}

}  // namespace semcep::engine::service
