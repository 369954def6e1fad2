#pragma once

#include "reasoning/reasoner.h"

namespace semcep::reasoning {

std::unique_ptr<Reasoner> make_rule_system(const Surroundings& surroundings,
                                           const patterns::Reasoner& statement, Output output);

}  // namespace semcep::reasoning
