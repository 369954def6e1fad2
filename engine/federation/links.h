#pragma once

#include <memory>
#include <string>
#include <vector>

#include "connectors/live/transport.h"
#include "engine/job.h"

namespace semcep::engine {
class Pipeline;
struct Origin;
}  // namespace semcep::engine

namespace semcep::engine::federation {

// The sources of a run that are streams of other nodes, and what is pushed to each. Use it on the run's
// thread.
class Links {
 public:
  // Delegates statements of `pipeline`. `inputs` are by stream. It borrows all but those and `origin`. Throws
  // model::UsageError.
  Links(Job& job, const RunOptions& options, const std::vector<std::vector<std::string>>& inputs,
        kb::Knowledge& knowledge, Pipeline& pipeline, const Origin& origin);
  ~Links();

  // Opens each of these sources once, and leaves the rest to `others`. This must outlive what is opened.
  [[nodiscard]] connectors::TransportFactory opener(connectors::TransportFactory others);
  // Call it before each read. It subscribes at first, and anew when other keys qualify.
  void follow_knowledge();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;  // null if there are none
};

}  // namespace semcep::engine::federation
