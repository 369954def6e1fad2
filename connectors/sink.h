#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "connectors/delivery/outlet.h"
#include "model/result.h"
#include "model/term_table.h"

namespace semcep::connectors {

enum class OutputFormat : std::uint8_t { kJsonLines, kCsv, kTable, kTrig };

struct SinkOptions {
  std::string destination;  // a file or a connector's URL; empty or `-` for standard output
  std::optional<OutputFormat>
      format;  // none: by the file's extension, a table on a terminal, else JSON Lines
  std::string vocabulary = "urn:semcep:";  // TriG puts it before the names of events and columns
  OutletOptions delivery;
};

// A sink keeps no Value beyond a call. It fails as a model::OutputFile or an Outlet does.
class Sink : public model::ResultSink {
 public:
  // In place of `finish`, after a failure or an interruption. Unless the run `has_begun`, a file stays as it
  // was.
  virtual void abandon(bool has_begun) = 0;

  // False if the transaction that went with this state was never committed.
  [[nodiscard]] virtual bool has_delivered(std::string_view /*saved*/) { return true; }
  // Goes on from what `save` gave, which is empty at the first start. Call it before the first `write`.
  virtual void resume(std::string_view saved) = 0;
  // Waits until all that was written is safe.
  [[nodiscard]] virtual std::string save() = 0;
  // What `save` last gave is on disk.
  virtual void commit() {}
};

std::unique_ptr<Sink> open_sink(std::vector<model::ResultSchema> schemas, const SinkOptions& options,
                                const model::TermTable& terms);

// Sends each match as JSON with an "@id". `name` tells this destination from others in a checkpoint.
std::unique_ptr<Sink> sink_into(std::unique_ptr<Outlet> outlet, std::string name,
                                std::vector<model::ResultSchema> schemas, const model::TermTable& terms);

}  // namespace semcep::connectors
