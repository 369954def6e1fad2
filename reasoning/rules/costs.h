// Weights as a solver takes them: whole costs, in levels of which each outranks all later ones.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace semcep::reasoning {

using Costs = std::vector<std::pair<std::int32_t, std::int32_t>>;  // of literals

// The least cost is the greatest total weight of atoms, to about six digits of a level's largest weight.
std::vector<Costs> costs_of(std::vector<std::pair<std::int32_t, double>> weights);

}  // namespace semcep::reasoning
