#pragma once

#include "engine/why/runner.h"
#include "engine/why/why.h"

namespace semcep::engine::why {

struct Chosen {
  Event event;
  model::Time time = 0;
  std::uint64_t simultaneous = 0;  // the events of its stream at that time
};

// Throws model::UsageError if there is no such event.
Chosen find_event(const Choice& choice, Runner& runner);

TracedEvent describe(const Chosen& chosen, const Job& job);

}  // namespace semcep::engine::why
