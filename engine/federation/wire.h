// What two nodes say to each other, in the numbers and texts of model/state.h. A reader posts a Request, and
// gets Frames for as long as it stays, each after its size in four bytes, little-endian. Bytes that are not
// what is asked for throw model::DataError.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/state.h"

namespace semcep::engine::federation {

inline constexpr const char* kMediaType = "application/vnd.semcep.stream";
inline constexpr std::size_t kLongestPushedText = std::size_t{1} << 20;

// How much of a program goes to the node that has the stream. Each takes in the one before.
enum class PushLevel : std::uint8_t { kNone, kFilters, kStatements };
const std::vector<std::string>& push_level_names();
std::optional<PushLevel> push_level_named(const std::string& name);

// Between two records of a stream's log.
struct LogPosition {
  std::uint64_t offset = 0;
  std::uint64_t hash = 0;  // of all that came before, so that no other log is taken for this one

  friend bool operator==(LogPosition, LogPosition) = default;
};

// The state of pushed statements. The reader keeps it, so that the other node need keep nothing for it.
struct SavedState {
  std::string bytes;  // empty before the first event
  std::string seal;   // shows the other node that it made them itself
};

// Where a reader stands.
struct Bookmark {
  std::optional<LogPosition> next;      // none: as the URL's `start` says
  std::optional<LogPosition> state_at;  // where `state` was saved; statements are run again from there
  SavedState state;
};

// A program that reads one stream. Its first `reported` producers have their rows sent. The others are
// filters: an event is sent if one of them matches it.
struct Push {
  std::string text;
  std::map<std::string, std::string> params;
  std::size_t reported = 0;

  friend bool operator==(const Push&, const Push&) = default;
};

struct Request {
  model::Schema schema;  // as the reader declares the stream
  Bookmark bookmark;
  bool starts_at_end = false;
  std::optional<Push> push;
};

struct Frame {
  enum class Kind : std::uint8_t { kAlive, kPortion, kDeclined };

  Kind kind = Kind::kAlive;
  std::string body;  // a Portion, or the reason for declining
  // The rest is a portion's.
  LogPosition end;
  bool is_at_end = false;  // of the log as it was then
  std::optional<SavedState> state;
  std::vector<std::string> notes;
};

std::string encode(const Bookmark& bookmark);
std::string encode(const Request& request);
std::string encode(const Frame& frame);
Bookmark decode_bookmark(std::string_view bytes);
Request decode_request(std::string_view bytes);
// Removes it from `bytes`. None if it is not whole yet.
std::optional<Frame> take_frame(std::string_view& bytes);

}  // namespace semcep::engine::federation
