#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "connectors/threads.h"
#include "model/batch.h"
#include "model/byte_reader.h"
#include "model/schema.h"
#include "model/term_table.h"

namespace semcep::connectors {

// What has been read of an input since it last said so.
struct Advance {
  std::uint64_t bytes = 0;  // as they are stored
  std::uint64_t events = 0;
  bool checks_order = false;  // in a first pass over the file
};

struct SourceOptions {
  std::vector<std::string> locations;        // files or `-`; several are merged by time, earlier ones first
  std::optional<model::Duration> max_delay;  // none: a regular file is put in time order, a pipe takes 0s
  bool skip_rejects = false;                 // else the first reject ends the run
  Threads threads;                           // that may parse
  std::size_t batch_size = 4096;             // at most
  // No answer depends on these; tests make them small.
  std::size_t chunk_size = std::size_t{64} << 10;   // bytes that are read and parsed at a time
  std::size_t sort_memory = std::size_t{32} << 20;  // bytes of events that are sorted before they go to disk
  // All are called on the reader's own thread.
  std::function<void(const model::Reject&)> on_reject;  // in either mode, once for each, in input order
  std::function<void(const std::string&)> notify;       // warnings and notes for the user
  std::function<void()> before_waiting;                 // a pipe has run dry
  std::function<void(const Advance&)> on_progress;
  // Once it is set, `open_source` and `read` throw model::Stopped instead of scanning, sorting or waiting on.
  const std::atomic<bool>* stop = nullptr;
};

// The events of one stream, in time order. Nothing about them depends on the number of threads.
class EventSource {
 public:
  virtual ~EventSource() = default;

  // Replaces the batch's contents with the next events, and returns false at the end. A batch is empty when
  // only its clock has moved; no later event is before that clock. It waits for input only when it has none.
  // A failure throws model::DataError, once the events before it have been returned.
  virtual bool read(model::EventBatch& batch) = 0;

  // Waits for parsing that is under way, then marks the terms of all events that it still holds.
  // Nothing is interned from then until the next `read`.
  virtual void mark(model::LiveTerms& live) = 0;
};

// A pattern such as `ticks/*.csv` stands for its files in the order of their names, unless a file is named
// so. A URL stands for itself.
std::vector<std::string> files_of(const std::string& location);

// `schema` and `terms` must outlive the source.
std::unique_ptr<EventSource> open_source(const model::Schema& schema, SourceOptions options,
                                         model::TermTable& terms);

// Reads TriG or N-Quads. Each named graph is an event, and its name's `time_property` in the default graph is
// its time. `schema` is that of an RDF stream: its two hidden attributes carry the graph
// (model/packed_graph.h). Relative IRIs are resolved against `stream_iri`, unless the text declares a base.
std::unique_ptr<EventSource> open_rdf_source(const model::Schema& schema, const std::string& stream_iri,
                                             const std::string& time_property, SourceOptions options,
                                             model::TermTable& terms);

}  // namespace semcep::connectors
