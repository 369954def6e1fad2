// Rule 4 of a match, and the expressions of its clauses. Everything is worked out anew at each call.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tests/twin/shape.h"

namespace semcep::twin {

// A variable that is fresh in each repetition is named `variable#rank`.
using Solution = std::map<std::string, Value>;
using Solutions = std::vector<Solution>;

// Thrown where brute force would take too long.
struct TooLarge : std::exception {};

class Conditions {
 public:
  Conditions(const ComplexEvent& event, const std::vector<Fact>& knowledge, const Picks& picks)
      : event_(event), knowledge_(knowledge), picks_(picks) {}

  // Filters that wait for the other side of an AND or SIM are left out.
  [[nodiscard]] Solutions of_run() const { return solve(false); }
  [[nodiscard]] Solutions of_match() const { return solve(true); }

  // Whether the block of a NOT, given an event, has a solution that is compatible with `solution`.
  [[nodiscard]] bool vetoes(const Pick& stand_in, const Solution& solution) const;

  // For HAVING, SELECT and SUPPRESS.
  [[nodiscard]] Value value_of(const Expression& expression, const Solutions& solutions) const;

 private:
  struct Scope {
    const Pick* at_hand = nullptr;  // whose block this is
    const Solution* solution = nullptr;
    const Solutions* solutions = nullptr;
  };

  [[nodiscard]] Solutions solve(bool finished) const;
  [[nodiscard]] Solutions solve_block(const Pick& pick) const;
  [[nodiscard]] Solutions solve_triples(const std::vector<TriplePattern>& triples, const Pick& pick) const;

  [[nodiscard]] bool waits(const Expression& filter, const Pick& pick) const;
  [[nodiscard]] bool holds(const Expression& filter, const Pick& pick, const Solution& solution) const;

  [[nodiscard]] Value evaluate(const Expression& expression, const Scope& scope) const;
  [[nodiscard]] Value call(const Expression& function, const Scope& scope) const;
  [[nodiscard]] Picks picks_of(const std::string& alias, const Scope& scope) const;
  [[nodiscard]] std::string key_of(const std::string& variable, const Pick& pick) const;

  const ComplexEvent& event_;
  const std::vector<Fact>& knowledge_;
  const Picks& picks_;
};

// In all solutions and all repetitions.
std::set<Value> values_of(const std::string& variable, const Solutions& solutions);

}  // namespace semcep::twin
