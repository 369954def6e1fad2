#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/batch.h"
#include "model/result.h"
#include "model/term_table.h"

namespace semcep::connectors {

enum class OutputFormat : std::uint8_t { kJsonLines, kCsv, kTable, kTrig };

struct SinkOptions {
  std::string destination;  // a file; empty or `-` for standard output
  std::optional<OutputFormat>
      format;  // none: by the file's extension, a table on a terminal, else JSON Lines
  std::string vocabulary = "urn:semcep:";  // TriG puts it before the names of events and columns
};

// A sink keeps no Value beyond a call. It fails as a model::OutputFile does.
std::unique_ptr<model::ResultSink> open_sink(std::vector<model::ResultSchema> schemas,
                                             const SinkOptions& options, const model::TermTable& terms);

// Keeps rejects as JSON Lines with `source`, `line`, `reason` and `record`.
class RejectLog {
 public:
  explicit RejectLog(const std::string& path);
  ~RejectLog();
  void write(const model::Reject& reject);
  void flush();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace semcep::connectors
