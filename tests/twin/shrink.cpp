#include "tests/twin/shrink.h"

#include <utility>

namespace semcep::twin {
namespace {

class Shrinker {
 public:
  Shrinker(Scenario& scenario, const std::function<bool(const Scenario&)>& still_fails)
      : scenario_(scenario), still_fails_(still_fails) {}

  // Returns whether anything could go.
  bool pass() {
    thin(scenario_.complex_events, 1);
    thin(scenario_.logical_events);
    thin(scenario_.streams, 1);
    for (Stream& stream : scenario_.streams) {
      thin(stream.records, 1);
      clear(stream.last_heartbeat);
    }
    for (ComplexEvent& event : scenario_.complex_events) simplify(event);
    for (LogicalEvent& event : scenario_.logical_events) simplify(event.step);
    thin(scenario_.knowledge);
    return shrunk_;
  }

 private:
  void simplify(ComplexEvent& event) {
    clear(event.having);
    clear(event.suppress_by);
    if (event.suppress_by.empty()) clear(event.suppress);
    clear(event.longest);
    clear(event.consume);
    clear(event.partition);
    clear(event.for_each);
    thin(event.columns, 1);
    simplify(event.pattern);
    for (Step& step : event.steps) simplify(step);
  }

  void simplify(Pattern& pattern) {
    clear(pattern.window);
    clear(pattern.link);
    for (Pattern& operand : pattern.operands) simplify(operand);
  }

  void simplify(Step& step) {
    clear(step.block_apart);
    thin(step.same);
    thin(step.block.filters);
    clear(step.block.optional);
    thin(step.block.alternatives);
    thin(step.block.triples);
  }

  template <typename Part>
  void replace(Part& part, Part smaller) {
    std::swap(part, smaller);
    if (still_fails_(scenario_)) {
      shrunk_ = true;
    } else {
      std::swap(part, smaller);
    }
  }

  template <typename Part>
  void clear(Part& part) {
    if constexpr (requires { part.empty(); }) {
      if (!part.empty()) replace(part, {});
    } else if (part) {
      replace(part, {});
    }
  }

  template <typename Item>
  void thin(std::vector<Item>& items, std::size_t least = 0) {
    for (std::size_t index = items.size(); index-- > 0 && items.size() > least;) {
      std::vector<Item> fewer = items;
      fewer.erase(fewer.begin() + index);
      replace(items, std::move(fewer));
    }
  }

  Scenario& scenario_;
  const std::function<bool(const Scenario&)>& still_fails_;
  bool shrunk_ = false;
};

}  // namespace

Scenario shrink(Scenario scenario, const std::function<bool(const Scenario&)>& still_fails) {
  while (Shrinker(scenario, still_fails).pass()) continue;
  return scenario;
}

}  // namespace semcep::twin
