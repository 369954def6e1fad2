#pragma once

#include <memory>
#include <vector>

#include "reasoning/dataflow/delta.h"
#include "reasoning/dataflow/tallies.h"

namespace semcep::reasoning {

// A row for each group: its keys, then the result of each tally. Without keys there is always one group.
std::unique_ptr<Operator> make_grouping(const Delta& input, std::vector<std::size_t> keys,
                                        std::vector<std::unique_ptr<Tally>> tallies, model::Account& account);

}  // namespace semcep::reasoning
