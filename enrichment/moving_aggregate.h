#pragma once

#include <span>
#include <vector>

#include "enrichment/key_index.h"
#include "model/state.h"
#include "patterns/program.h"

namespace semcep::enrichment {

// `AVG(price) OVER 5m BY symbol`. An event costs constant time on average, whatever the window. Nothing is
// ever subtracted from a sum, so rounding does not build up.
class MovingAggregate {
 public:
  struct Item {
    model::Time time = 0;
    model::Value value;
  };
  // A queue of two stacks. In `older`, whose back leaves first, each value stands for itself and all later
  // ones.
  struct Window {
    std::vector<Item> older;
    std::vector<Item> newer;
    model::Value of_newer;
    model::Time latest = 0;
  };
  // The state as plain data.
  struct Saved {
    void write(model::StateWriter& out) const;
    static Saved read(model::StateReader& in);

    std::vector<std::pair<std::vector<model::Value>, Window>> windows;  // with their keys
  };

  MovingAggregate(const patterns::ComputedAttribute::Moving& moving, model::TermTable& terms)
      : moving_(moving), terms_(terms), index_(moving.by.size()) {}

  // The aggregate once `value` is added, which is skipped if unbound. Unbound if a part of the key is.
  model::Value add(model::Time time, std::span<const model::Value> key, model::Value value);
  void mark(model::LiveTerms& live) const;
  [[nodiscard]] Saved save() const;
  void restore(Saved saved);

 private:
  static constexpr std::size_t kLeastToSweep = 1024;

  [[nodiscard]] model::Value combine(model::Value earlier, model::Value later) const;
  void drop_before(model::Time earliest, Window& window) const;
  [[nodiscard]] model::Value result(const Window& window) const;
  void sweep(model::Time earliest);

  const patterns::ComputedAttribute::Moving& moving_;
  model::TermTable& terms_;
  KeyIndex index_;
  std::vector<Window> windows_;
  std::size_t sweep_at_ = kLeastToSweep;
};

}  // namespace semcep::enrichment
