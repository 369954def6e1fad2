#pragma once

#include "engine/federation/pushed_program.h"
#include "engine/federation/saving_pace.h"

namespace semcep::engine::federation {

// Runs pushed statements at the reader. It takes the raw stream from where their state was saved, and turns
// its frames into those that the other node would have sent. Failures throw model::Error.
class StandIn {
 public:
  StandIn(const Push& statements, const RunOptions& host, const Bookmark& bookmark);

  // False for a frame that the reader has had.
  bool take(Frame& frame);

 private:
  PushedProgram program_;
  std::optional<LogPosition> known_until_;
  std::size_t state_size_;
  std::optional<SavingPace> pace_;
};

}  // namespace semcep::engine::federation
