#pragma once

#include <functional>
#include <string>

#include "cep/detector.h"
#include "engine/merger.h"
#include "engine/position.h"
#include "model/state.h"

namespace semcep::engine {

// One statement of a Pipeline. Any call may throw model::OverBudget.
class Stage {
 public:
  using Output = std::function<void(const model::ResultRow&, const Position&)>;

  virtual ~Stage() = default;

  virtual void run(const Round& round, const Positions& positions) = 0;

  // What waits for the clock alone.
  [[nodiscard]] virtual cep::Pending pending() = 0;
  [[nodiscard]] virtual std::size_t memory() const = 0;
  [[nodiscard]] virtual std::string ways_to_save_memory() const = 0;
  virtual void mark(model::LiveTerms& live) = 0;

  // Between rounds.
  virtual void save(model::StateWriter& out) = 0;
  virtual void restore(model::StateReader& in, model::Time clock) = 0;
};

}  // namespace semcep::engine
