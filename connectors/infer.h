// Finds the stream that reads a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/schema.h"

namespace semcep::connectors {

// What was detected, in words: `format`, `CSV, separated by semicolons`.
struct Finding {
  std::string topic;
  std::string text;
};

struct Inference {
  model::Schema schema;                          // it has no name
  std::vector<std::string> remarks;              // one for each attribute; most are empty
  std::optional<std::string> rdf_time_property;  // set for an RDF stream; empty for the usual one
  std::vector<Finding> findings;
  std::vector<std::string> doubts;  // guesses for the user to check, and records that would be rejected
};

// Reads all of the files that `location` names, twice, or the start of a pipe.
// Throws model::DataError if no stream can read them.
Inference infer_stream(const std::string& location);

}  // namespace semcep::connectors
