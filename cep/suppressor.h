#pragma once

#include <span>
#include <vector>

#include "cep/buckets.h"
#include "cep/snapshot.h"

namespace semcep::cep {

// SUPPRESS: remembers for each key when a match was last reported.
class Suppressor {
 public:
  Suppressor(model::Duration duration, const model::TermTable& terms) : duration_(duration), terms_(terms) {}

  // Whether a row with this key is reported. The rows of one `match` do not suppress each other.
  bool admits(std::span<const model::Value> key, model::Time time, std::uint64_t match);
  void mark(model::LiveTerms& live) const;
  void save(Snapshot& snapshot) const;
  void restore(const Snapshot::Suppressed& saved);

 private:
  struct Report {
    std::vector<model::Value> key;
    model::Time quiet_until = 0;
    std::uint64_t match = 0;
  };
  static constexpr std::size_t kLeastToSweep = 1024;

  void sweep(model::Time now);

  model::Duration duration_;
  const model::TermTable& terms_;
  ByHash<std::vector<Report>> reports_;
  std::size_t sweep_at_ = kLeastToSweep;
};

}  // namespace semcep::cep
