// `semcep infer`: the STREAM declaration that reads a file.
#pragma once

#include <string>
#include <vector>

namespace semcep::engine {

struct InferredStream {
  std::string program;                // comments on what was detected, then the declaration
  std::vector<std::string> warnings;  // guesses to check, and records that a run would reject
};

// Without a `name`, the stream is called after the file. Throws model::Error.
InferredStream infer(const std::string& location, const std::string& name);

}  // namespace semcep::engine
