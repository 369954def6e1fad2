#pragma once

#include <cstdint>
#include <vector>

#include "kb/store/database.h"
#include "kb/store/record.h"

namespace semcep::kb {

// Both keep the union and the statistics right, and return how many statements went. Terms stay.
// kUnionGraph stands for every graph.
std::uint64_t erase_quads(const Transaction& transaction, std::vector<Record> quads);
std::uint64_t clear_graphs(const Transaction& transaction, const std::vector<Id>& graphs);

}  // namespace semcep::kb
