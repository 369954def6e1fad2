#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "connectors/input/chunk.h"
#include "connectors/source.h"

namespace semcep::connectors {

// Tells the user of the records of one input that became no events.
// Where a reject ends the run, it throws model::DataError.
class RejectReporter {
 public:
  RejectReporter(std::string source, const SourceOptions& options)
      : source_(std::move(source)), options_(options) {}

  // For all but heartbeats.
  void report(const Interruption& interruption, std::string_view record);
  void report_late(std::uint64_t line, std::string_view record, model::Time time, model::Time newest);

  // Call it before an event is passed on: what looked like a footer was none.
  void event_follows() {
    has_events_ = true;
    if (!footer_.empty()) reject_footer();
  }

  void notify(std::uint64_t line, const std::string& message) const;

  // `absent` are the keys that no record had.
  void finish(const std::vector<std::string>& absent);

 private:
  [[nodiscard]] model::Reject reject_of(std::uint64_t line, std::string_view record, std::string reason,
                                        std::string hint) const;
  void reject(const model::Reject& reject, bool fatal);
  void reject_footer();

  std::string source_;
  const SourceOptions& options_;
  std::vector<model::Reject> footer_;
  model::Reject first_control_;
  std::uint64_t controls_ = 0;
  bool has_events_ = false;
  bool has_late_ = false;
};

}  // namespace semcep::connectors
