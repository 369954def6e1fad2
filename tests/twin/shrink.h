#pragma once

#include <functional>

#include "tests/twin/scenario.h"

namespace semcep::twin {

// Takes away events, facts, statements, conditions and clauses for as long as `still_fails` holds.
// Some of the programs that it tries are not valid.
Scenario shrink(Scenario scenario, const std::function<bool(const Scenario&)>& still_fails);

}  // namespace semcep::twin
