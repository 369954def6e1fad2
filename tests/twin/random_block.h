#pragma once

#include <string>
#include <vector>

#include "tests/twin/dice.h"
#include "tests/twin/scenario.h"

namespace semcep::twin {

Expression constant(Value value);
Expression variable(const std::string& name);
Expression attribute(const std::string& alias, const std::string& name);
Expression function(const std::string& name, std::vector<Expression> operands);
Expression operation(const std::string& name, std::vector<Expression> operands);

// A small number from the step's events, as a later block or a clause may read it.
Expression random_number_of(const Step& step, Dice& dice);
// Compares `number` with a constant.
Expression random_test_of(const Expression& number, Dice& dice);

// Gives a step of the pattern a block that the language allows there. The steps before it have theirs.
void add_random_block(ComplexEvent& event, std::size_t step, Dice& dice);

}  // namespace semcep::twin
