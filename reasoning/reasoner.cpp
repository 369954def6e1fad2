#include "reasoning/reasoner.h"

#include "reasoning/queries/query.h"
#include "reasoning/rules/system.h"

namespace semcep::reasoning {

std::unique_ptr<Reasoner> make_reasoner(const Surroundings& surroundings, std::size_t number, Output output) {
  const patterns::Reasoner& statement = surroundings.program.reasoners[number];
  return (statement.query ? make_query : make_rule_system)(surroundings, statement, std::move(output));
}

}  // namespace semcep::reasoning
