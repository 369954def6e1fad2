#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "connectors/cells/cell.h"

namespace date {
class time_zone;
}

namespace semcep::connectors {

// Seconds east of UTC for `Z`, `UTC`, `+02:00`, `GMT-5` or an abbreviation with one meaning, such as `EDT`.
std::optional<int> parse_utc_offset(std::string_view text);

// The zone of times that name none. It remembers its last answer, so each thread needs its own.
class TimeZone {
 public:
  // An IANA name or an offset; empty for UTC. Throws model::UsageError if it is unknown.
  explicit TimeZone(const std::string& name);

  // Seconds east of UTC when its clocks show `local` seconds since 1970.
  Reading<int> offset_at(std::int64_t local);

 private:
  const date::time_zone* zone_ = nullptr;  // null for a fixed offset
  int offset_ = 0;
  std::int64_t valid_from_ = 0;
  std::int64_t valid_until_ = 0;
};

}  // namespace semcep::connectors
