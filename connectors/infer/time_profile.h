#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/cells/time_reader.h"

namespace semcep::connectors {

// A date, with or without a time of day, or a time of day alone.
bool is_time_or_clock(std::string_view text);

// How the cells of a column read as times: with no FORMAT, and with each that could settle what they leave
// open.
class TimeProfile {
 public:
  enum class Spelling : std::uint8_t { kDate, kDigits, kEpoch, kClock };

  struct Verdict {
    Spelling spelling = Spelling::kDate;
    std::string format;        // empty if it needs none
    std::string other_format;  // that fits as well
    Choice order = Choice::kOpen;
    std::uint64_t times = 0;  // cells that it reads
    model::Time first = 0;
    model::Time last = 0;
    bool has_clock = false;
    bool has_offset = false;
    bool rises = true;
  };

  TimeProfile();

  // For a cell that has a value. True if any FORMAT reads it.
  bool add(std::string_view text);
  // Empty if it has read none. Where the dates do not tell their order, it takes the shorter span of time,
  // and then `prefers_day_first`.
  [[nodiscard]] std::optional<Verdict> verdict(bool prefers_day_first) const;

 private:
  struct Candidate {
    explicit Candidate(std::string format);
    void count(model::Time time);

    TimeReader reader;
    Verdict found;
    model::Time previous = model::kDawn;
  };

  bool add_without_format(std::string_view text);

  Candidate plain_{""};
  std::vector<Candidate> formatted_;
  Convention order_;
  Convention digits_;
  std::uint64_t unclear_ = 0;
  std::uint64_t cells_ = 0;
};

}  // namespace semcep::connectors
