#pragma once

#include <map>
#include <memory>

#include "reasoning/dataflow/lookup.h"

namespace semcep::reasoning {

// The fallback for what is not kept up to date: at each step that changes its input or one of the `graphs`,
// which have triples, it asks the whole question again. The graph numbered 0 also has the knowledge's.
std::unique_ptr<Operator> make_reevaluation(const Delta& input,
                                            const std::map<std::size_t, const Delta*>& graphs,
                                            Question question, bool reads_time, const StaticSource& source,
                                            model::Account& account);

}  // namespace semcep::reasoning
