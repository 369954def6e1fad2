// Answer sets of ground programs, from libclingo. It is loaded at the first call, and is given only numbers.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace semcep::reasoning {

// Atoms are numbered from 1. A literal is an atom, or its negative.
struct GroundProgram {
  struct Rule {
    std::int32_t head = 0;  // 0 for a constraint
    bool is_choice = false;
    std::vector<std::int32_t> body;

    friend auto operator<=>(const Rule&, const Rule&) = default;
  };
  std::int32_t atoms = 0;
  std::vector<Rule> rules;
  // Each of these settles what those before it leave equal.
  std::vector<std::pair<std::int32_t, double>> weights;  // the greatest total wins
  std::vector<std::int32_t> avoided;                     // atoms, of which the fewest hold
  std::vector<std::int32_t> preferred;  // literals, which all hold if some best answer set allows
};

// For each atom, whether it is in the answer set; the first entry stands for none. The same program always
// gives the same. Throws model::DataError if clingo is absent or fails. `heed_stop` may end a long search by
// throwing.
std::optional<std::vector<bool>> answer_set_of(const GroundProgram& program,
                                               const std::function<void()>& heed_stop);

}  // namespace semcep::reasoning
