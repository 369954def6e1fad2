#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/run.h"
#include "model/batch.h"
#include "model/schema.h"

namespace semcep::engine {

// Events as they were given, with the bad ones still among them.
struct Draft {
  struct Fault {
    std::size_t row = 0;
    std::string reason;
    std::string hint;
    bool is_excused = false;  // then the row is dropped, but is no reject
  };

  // The values of a row as a JSON object, for a reject that never was a text.
  [[nodiscard]] std::string spell(std::size_t row, const model::Schema& schema,
                                  const model::TermTable& terms) const;

  model::EventBatch events;
  std::vector<Fault> faults;  // in any order; of those of one row, the first counts
};

// Takes the bad and the late events out of drafts. It borrows the options.
class Screen {
 public:
  // Gives a reject its source, line and record.
  using Describe = std::function<model::Reject(std::size_t row)>;

  // `late_hint` says how events can be given more time.
  Screen(const RunOptions& options, std::string late_hint)
      : options_(options), late_hint_(std::move(late_hint)) {}

  // Events before `earliest` are late. Unless rejects are skipped, the draft is cut at the first, and the
  // result is the message to fail with.
  [[nodiscard]] std::optional<std::string> sift(Draft& draft, model::Time earliest, const Describe& describe);
  // The same, but it throws model::DataError.
  void sift_or_fail(Draft& draft, model::Time earliest, const Describe& describe);

  [[nodiscard]] std::uint64_t rejected() const { return rejected_; }

 private:
  void find_late(Draft& draft, model::Time earliest) const;

  const RunOptions& options_;
  std::string late_hint_;
  std::uint64_t rejected_ = 0;
};

// model::kDawn if there is none.
model::Time newest_of(const model::EventBatch& events);

}  // namespace semcep::engine
