#pragma once

#include <string>
#include <vector>

#include "engine/job.h"

namespace semcep::engine::federation {

// What a run that starts afresh would push to one source, if that node takes it.
struct LinkOutline {
  std::string stream;
  std::string source;
  std::vector<std::string> statements;
  std::vector<std::string> filters;    // an event is sent if it passes one
  std::vector<std::string> obstacles;  // to pushing more
};

// `inputs` are by stream. It connects to none.
std::vector<LinkOutline> outline_links(const Job& job, const RunOptions& options,
                                       const std::vector<std::vector<std::string>>& inputs,
                                       kb::Knowledge& knowledge);

}  // namespace semcep::engine::federation
