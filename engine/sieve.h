// A match has an event for each step that its pattern cannot do without, and all lie within one window. So an
// event with no such event in reach is in no match; and any run that it could extend is doomed, which makes
// dropping it safe under NEXT too. A round is at hand whole, so the sieve can look ahead as well as back.
#pragma once

#include <span>
#include <vector>

#include "engine/cursor.h"
#include "engine/merger.h"

namespace semcep::engine {

class Sieve {
 public:
  // It does nothing.
  Sieve() = default;
  // For a statement with a window of time, whose events do not all count.
  Sieve(const patterns::ComplexEvent& event, std::span<const Cursor> cursors);

  // Drops events by the rarest step that is needed, if they are few enough to leave gaps. It must see every
  // round.
  void narrow(const Round& round, std::span<Cursor> cursors);
  // For a run that goes on from `clock`: any needed event may just have come.
  void resume_at(model::Time clock);

 private:
  // How long before and after a needed event another step's may be.
  struct Reach {
    model::Duration before = 0;
    model::Duration after = 0;
  };
  // A cursor that has all events of a step that is needed.
  struct Needed {
    std::size_t cursor = 0;
    model::Time latest = model::kDawn;
    model::Time earlier = model::kDawn;  // the latest before this round
    std::vector<Reach> reaches;          // by cursor
  };

  [[nodiscard]] const Needed* rarest(std::span<const Cursor> cursors, const Needed* but) const;
  enrichment::Selected* keep_near(const Needed& needed, std::size_t number, const Round& round,
                                  std::span<Cursor> cursors, enrichment::Selected* room) const;

  model::Duration window_ = 0;
  std::vector<Needed> needed_;
  enrichment::Selection kept_;
  model::Time clock_ = model::kDawn;
};

}  // namespace semcep::engine
