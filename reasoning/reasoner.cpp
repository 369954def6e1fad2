#include "reasoning/reasoner.h"

#include "reasoning/queries/query.h"

namespace semcep::reasoning {

std::unique_ptr<Reasoner> make_reasoner(const Surroundings& surroundings, std::size_t number, Output output) {
  return make_query(surroundings, surroundings.program.reasoners[number], std::move(output));
}

}  // namespace semcep::reasoning
