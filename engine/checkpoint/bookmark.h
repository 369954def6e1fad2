// How far a file or a pipe has been read, as a count of its events in their order. To resume, the input is
// read again and that many are passed over, which serves for sorted, compressed and merged files alike.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "connectors/source.h"

namespace semcep::engine {

class Bookmark {
 public:
  using OnReject = std::function<void(const model::Reject&)>;

  // `saved` is empty at the first start. `on_reject` gets those that no earlier run has reported.
  Bookmark(std::string stream, std::string_view saved, OnReject on_reject);

  // For SourceOptions::on_reject.
  void take_reject(const model::Reject& reject);
  // The events of `source` that come after the bookmark, which it moves on. If the source starts with another
  // event than before, it is a new input and none is passed over. This must outlive the result.
  std::unique_ptr<connectors::EventSource> follow(std::unique_ptr<connectors::EventSource> source);

  [[nodiscard]] std::string save() const;

 private:
  class Source;
  struct Event {
    model::Time time = 0;
    std::uint64_t line = 0;

    friend bool operator==(const Event&, const Event&) = default;
  };
  struct Place {
    std::uint64_t events = 0;
    std::uint64_t rejects = 0;
    Event first;
    Event last;
  };

  void pass(model::EventBatch& batch);
  void meet_first(Event first);
  void meet_end();
  [[noreturn]] void fail(const std::string& cause) const;

  std::string stream_;
  OnReject on_reject_;
  Place saved_;
  Place now_;
  std::vector<model::Reject> doubtful_;  // came before the first event, which tells whether they are known
};

// For a run that goes on from `clock`: events of `source` before it are rejects.
std::unique_ptr<connectors::EventSource> not_before(model::Time clock,
                                                    std::unique_ptr<connectors::EventSource> source,
                                                    std::string stream, connectors::SourceOptions options);

}  // namespace semcep::engine
