#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "connectors/live/transport.h"
#include "connectors/source.h"

namespace semcep::connectors {

struct LiveOptions {
  model::Duration max_delay = model::kSecond;
  model::Duration idle = model::kSecond;
  model::Duration max_ahead = 60 * model::kMinute;
  std::string folder;  // where transports may keep files between runs; empty without checkpoints
  TransportFactory open_transport = connectors::open_transport;
  // For `skip_rejects`, `threads`, `batch_size`, `on_reject`, `notify`, `before_waiting` and `stop`.
  SourceOptions reading;
  // For tests. Without `wall_clock`, it is the system's.
  std::function<model::Time()> wall_clock;
  model::Duration longest_wait = 50 * model::kMillisecond;
};

struct LiveStream {
  struct Graphs {
    std::string stream_iri;
    std::string time_property;
  };
  const model::Schema* schema = nullptr;
  std::vector<std::string> urls;
  std::optional<Graphs> graphs;  // for an RDF stream
};

// All live sources of a run. They share one notion of how far time has come. Use it from one thread.
class LiveInputs {
 public:
  // `streams` are in their declared order. `saved` is what `save` gave, or empty. What it has of a stream is
  // found by the stream's name, and of a source by its URL as it is shown, so the program may have been
  // edited. Throws model::UsageError for a wrong URL. The schemas and `terms` must outlive it.
  LiveInputs(const std::vector<LiveStream>& streams, LiveOptions options, std::string_view saved,
             model::TermTable& terms);
  ~LiveInputs();

  // The events of one of the streams; this must outlive it. Its `read` waits 50 ms at most, and then returns
  // an empty batch whose clock may not have moved. It never throws model::Stopped.
  [[nodiscard]] std::unique_ptr<EventSource> source(std::size_t stream);

  // For a run that stops: the sources give the events that have been received, and then time stands still.
  // Messages are taken for a second at most, and the events that wait behind a longer backlog are left out.
  void drain();
  [[nodiscard]] bool is_drained() const;

  // All that has been taken and that no source has given yet, and where the transports stand. Once a failure
  // is on its way to `read`, this throws it too, so that no checkpoint lies past it.
  [[nodiscard]] std::string save();
  // What `save` last gave is on disk.
  void commit();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace semcep::connectors
