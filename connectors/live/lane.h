#pragma once

#include <optional>
#include <span>
#include <string>

#include "connectors/input/reject_reporter.h"
#include "connectors/live/decoder.h"
#include "connectors/live/holding.h"
#include "connectors/live/progress.h"

namespace semcep::connectors {

// Remarks that a run makes once, however many lanes have cause.
struct SaidOnce {
  bool late = false;
  bool control = false;
};

// One partition of one source: it admits the events that are in time, and holds them.
class LiveLane {
 public:
  // `source` is the URL as it is shown. The schema, `options` and `said` must outlive it.
  LiveLane(const std::string& source, std::string partition, const model::Schema& schema,
           const LiveOptions& options, SaidOnce& said);

  // As messages call it.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& partition() const { return partition_; }

  // Events before `released` are late. Throws model::DataError where a reject ends the run.
  void admit(std::span<const Message> messages, Decoder& decoder, model::Time released, model::Time now);

  Precedent precedent;
  bool has_many_senders = false;  // then no message takes its header or its conventions from another
  Progress progress;
  Holding held;
  std::optional<std::size_t> index;  // in the transport, while that has the partition
  bool has_been_blamed = false;

 private:
  void admit(Chunk& chunk);
  void admit_events(Chunk& chunk, std::size_t begin, std::size_t end);
  void take_interruption(const Interruption& interruption, std::string_view record);
  [[nodiscard]] model::Time earliest() const {
    return std::max(released_, model::shifted(newest_, -max_delay_));
  }
  void reject_untimely(model::Time time, std::uint64_t line, std::string_view record);

  std::string partition_;
  std::string name_;
  const LiveOptions& options_;
  SaidOnce& said_;
  bool has_time_;
  model::Duration max_delay_;
  RejectReporter reporter_;

  // Of the call at hand.
  model::Time now_ = 0;
  model::Time released_ = 0;
  model::Time latest_ = 0;
  model::Time newest_ = 0;
};

}  // namespace semcep::connectors
