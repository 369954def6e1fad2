#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/federation/portion.h"
#include "engine/federation/wire.h"
#include "engine/run.h"

namespace semcep::engine::federation {

// Of `host`, only `resources`, `max_memory` and `stop` count: a pushed program names no other file or URL.
RunOptions options_of(const Push& push, const RunOptions& host);

// Runs a Push over a stream, record by record: on the node that has the stream or, if that declines, at the
// reader. The same records always give the same portions, wherever the state was saved in between. Use it
// on one thread. Failures throw model::Error.
class PushedProgram {
 public:
  // `state` is what `save` gave, or empty. It refuses what is more than `level` allows.
  PushedProgram(const Push& push, PushLevel level, const RunOptions& host, std::string_view state);
  ~PushedProgram();

  // Those of the events that it takes and gives.
  [[nodiscard]] const model::Schema& schema() const;
  [[nodiscard]] model::TermTable& terms();

  // Gives the rows, and the events that are wanted: all, or those that have passed a filter or caused a row.
  // Its values last until the next call.
  Portion run(const model::EventBatch& events, bool wants_all);
  // The next event is wanted in any case. An EVERY stream and the timeline of rules begin with it.
  void want_next_event();
  [[nodiscard]] std::vector<std::string> take_notes();
  [[nodiscard]] std::string save();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace semcep::engine::federation
