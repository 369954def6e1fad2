#pragma once

#include <map>
#include <optional>

#include "connectors/live/live_inputs.h"
#include "connectors/reject_log.h"
#include "engine/checkpoint/bookmark.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/federation/links.h"
#include "engine/job.h"

namespace semcep::engine {

// Where a run goes on from, and what it needs to be resumed in turn.
struct Origin {
  Checkpoint checkpoint;  // with no parts at the first start
  connectors::TransportFactory open_transport = connectors::open_transport;
  // For a stream that has no input: its events, in batches of `batch_size` at most; or null.
  std::function<std::unique_ptr<connectors::EventSource>(std::size_t stream, std::size_t batch_size)>
      open_source;
  std::vector<std::string> published;  // streams of which every event is wanted, whatever the program reads
};

// The files, pipes and live sources of a run, and their rejects. It borrows the job and the options.
class Sources {
 public:
  // `inputs` are by stream. `reading` has all but the locations and what concerns rejects.
  Sources(Job& job, const RunOptions& options, const std::vector<std::vector<std::string>>& inputs,
          const connectors::SourceOptions& reading, const Origin& origin, federation::Links& links);

  // Null if the stream has no input. Ask once for each; this must outlive the result.
  [[nodiscard]] std::unique_ptr<connectors::EventSource> take(std::size_t stream) {
    return std::move(sources_[stream]);
  }

  [[nodiscard]] bool are_live() const { return live_.has_value(); }
  [[nodiscard]] std::uint64_t rejected() const { return rejected_; }
  void flush();
  // As connectors::LiveInputs has them.
  void drain() { live_->drain(); }
  [[nodiscard]] bool are_drained() const { return live_ && live_->is_drained(); }

  void save(Checkpoint& checkpoint);
  // What `save` last gave is on disk.
  void commit();

 private:
  void open_files(std::size_t stream, connectors::SourceOptions reading, const Checkpoint& saved);
  void open_live(const std::vector<std::vector<std::string>>& inputs, connectors::SourceOptions reading,
                 const Origin& origin);
  void reject(const model::Reject& reject);

  Job& job_;
  const RunOptions& options_;
  federation::Links& links_;
  std::optional<connectors::RejectLog> reject_log_;
  std::uint64_t rejected_ = 0;
  std::map<std::string, Bookmark> bookmarks_;  // by the name of their part
  std::optional<connectors::LiveInputs> live_;
  std::vector<std::unique_ptr<connectors::EventSource>> sources_;
};

}  // namespace semcep::engine
