// The unfolding's slow twin: the block as written, over knowledge and event saturated by naive forward
// chaining.
#pragma once

#include <string>
#include <vector>

#include "tests/unfolding/setting.h"

namespace semcep::tests {

// Adds the triples and all that follows.
void learn(MemoryDataset& knowledge, const std::string& triples, Setting& setting);

// Requires that the unfolding, over the saturated knowledge alone, has the solutions of the twin for the
// event with these attributes. True if the event's graph made a difference to them.
bool check_on_event(Setting& setting, const MemoryDataset& knowledge, const patterns::Condition& condition,
                    const planner::Unfolding& unfolding, const std::vector<std::string>& cells);

}  // namespace semcep::tests
