#pragma once

#include <algorithm>

#include "model/term_table.h"

namespace semcep::engine {

// Reclaims terms now and then. Marking costs as much as there are live terms, so it waits for a share of that
// to be added, and for `least` bytes.
class TermSweeper {
 public:
  TermSweeper(model::TermTable& terms, std::size_t least) : terms_(terms), least_(least) {}

  // `mark(live)` keeps what is in use.
  void sweep_if_due(const auto& mark) {
    if (terms_.memory() < live_memory_ + std::max(least_, live_memory_ / 4)) return;
    model::LiveTerms live;
    mark(live);
    terms_.reclaim(live);
    live_memory_ = terms_.memory();
  }

 private:
  model::TermTable& terms_;
  std::size_t least_;
  std::size_t live_memory_ = terms_.memory();
};

}  // namespace semcep::engine
