// What the tests share that compare the engine with a twin on seeded random input.
// SEMCEP_TWIN_SEEDS says how many seeds to try, and SEMCEP_TWIN_FIRST_SEED where to start.
#pragma once

#include <cstdlib>
#include <string>

#include "engine/session.h"
#include "tests/twin/dice.h"

namespace semcep::twin {

inline std::uint64_t setting(const char* name, std::uint64_t fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : fallback;
}

// Stops the run at a checkpoint, or ends it without one, a few times; each goes on with other options.
inline void run_in_parts(engine::RunOptions options, Dice& dice) {
  struct Killed {};
  for (int left = 4; left >= 0; --left) {
    std::atomic<bool> stop = false;
    options.stop = &stop;
    options.threads = dice.one_of({1, 2, 3});
    options.plan = dice.one_of({"auto", "single"});
    options.reclaim_after = dice.one_of({1, 1000});
    const auto after_round = [&, rounds = dice.between(1, 6),
                              is_killed = dice.chance(25)](engine::Session&) mutable {
      if (left == 0 || --rounds > 0) return;
      if (is_killed) throw Killed();
      stop = true;
    };
    try {
      engine::Session(options, {.after_round = after_round}).run();
    } catch (const Killed&) {
      continue;
    }
    if (!stop) return;
  }
}

}  // namespace semcep::twin
