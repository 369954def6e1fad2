#pragma once

#include <string>

#include "tests/queries/scenario.h"

namespace semcep::query_twin {

// Fills the windows anew for each evaluation, and asks them as plain SPARQL. Writes JSON Lines to the file.
void evaluate_from_scratch(const Scenario& scenario, const std::string& output);

}  // namespace semcep::query_twin
