// The streams of one revision, with the queues of those that take posts. A queue passes from revision to
// revision, so that posts are taken and kept while a program is replaced.
#pragma once

#include <filesystem>
#include <memory>

#include "connectors/live/journal.h"
#include "engine/service/setup.h"

namespace semcep::engine::service {

std::string percent_encoded(std::string_view name);
// Safe as a file's name, and as the host of a URL.
std::string label_of(const InputStream& stream);

struct Queue {
  explicit Queue(connectors::JournalOptions options) : journal(std::move(options)) {}

  connectors::Journal journal;
  // Its folder is about to go. It is set, and a post reads it, under the service's one lock for posting.
  bool is_retired = false;
};

struct Inlet : InputStream {
  std::shared_ptr<Queue> queue;  // null if connectors feed it
};

class Inlets {
 public:
  Inlets() = default;
  // `journals.folder` gets a folder for each queue that `before` lacks. Throws model::DataError.
  Inlets(std::vector<InputStream> streams, const Inlets& before, const connectors::JournalOptions& journals);

  [[nodiscard]] const std::vector<Inlet>& all() const { return inlets_; }
  // Null if there is none.
  [[nodiscard]] const Inlet* find(std::string_view stream) const;

  // For RunOptions::inputs, and what opens them.
  [[nodiscard]] std::vector<std::string> inputs() const;
  [[nodiscard]] std::unique_ptr<connectors::Transport> open(const connectors::Url& url,
                                                            connectors::TransportOptions options) const;

  // Of its queues, those that `next` does not go on with.
  void retire(const Inlets& next) const;
  // Deletes the queues in `folder` that are not its own.
  void sweep(const std::filesystem::path& folder) const;

 private:
  std::vector<Inlet> inlets_;
};

}  // namespace semcep::engine::service
