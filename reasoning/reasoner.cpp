#include "reasoning/reasoner.h"

namespace semcep::reasoning {

std::unique_ptr<Reasoner> make_reasoner(const Surroundings& surroundings, std::size_t number,
                                        Output /*output*/) {
  throw model::UsageError("'" + surroundings.program.reasoners[number].name +
                          "' can be checked, but not run");
}

}  // namespace semcep::reasoning
