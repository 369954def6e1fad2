// All that goes to standard error: messages, and on a terminal a line of progress.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "engine/run.h"

namespace semcep::cli {

// Writes whole lines, in place of the line of progress. Control characters are shown as escapes. On a
// terminal, `error:` and the like are coloured, unless NO_COLOR is set.
void tell(std::string_view message);

// Writes results to standard output; on a terminal, control characters are shown as escapes.
// False if it is a pipe whose reader has gone.
bool print(std::string_view text);

// True if standard error is a terminal that can rewrite a line.
bool can_show_progress();

// One line that is rewritten as the work goes on, and cleared at its end.
class ProgressLine {
 public:
  using State = engine::RunProgress;

  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { hide(); }

  // It may be called often. The rate and the time left are measured anew for each activity.
  void show(const State& state);
  static void hide();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::string text_of(const State& state, Clock::time_point now) const;

  State first_;  // of the activity
  Clock::time_point started_;
  Clock::time_point shown_;
};

}  // namespace semcep::cli
