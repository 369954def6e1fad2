// How the parts of a plan are called in explanations, plan files and messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "planner/demand.h"
#include "planner/plan.h"

namespace semcep::engine {

// `ticks.price`. The column after the attributes is `ticks.NOW()`.
std::string column_name(const model::Schema& schema, std::size_t column);
// Its columns, with commas between them; for a key of none, `ticks.()`.
std::string key_name(const patterns::Program& program, const planner::Group& group);

// These count from 1 within a key.
inline std::string subgraph_id(std::size_t subgraph) { return "s" + std::to_string(subgraph + 1); }
inline std::string block_id(std::size_t block) { return "b" + std::to_string(block + 1); }
std::vector<std::string> subgraph_ids(const std::vector<std::size_t>& subgraphs);

std::string_view access_name(planner::Access access);

// `12 µs`, `3.4 ms`, `1.25 s`
std::string time_text(double microseconds);

}  // namespace semcep::engine
