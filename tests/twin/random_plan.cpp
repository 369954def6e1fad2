#include "tests/twin/random_plan.h"

#include <fmt/format.h>

#include "engine/job.h"
#include "engine/plan_names.h"

namespace semcep::twin {
namespace {

std::vector<std::string> random_steps(const planner::Group& group, Dice& dice) {
  std::vector<std::string> steps;
  std::vector<std::vector<std::size_t>> places(4);
  for (std::size_t subgraph = 0; subgraph < group.subgraphs.size(); ++subgraph) {
    if (dice.chance(85)) places[dice.between(0, 3)].push_back(subgraph);
  }
  for (const std::vector<std::size_t>& subgraphs : places) {
    std::vector<std::string> ids;
    bool can_prefetch = true;
    for (const std::size_t subgraph : subgraphs) {
      ids.push_back('"' + engine::subgraph_id(subgraph) + '"');
      can_prefetch = can_prefetch && group.subgraphs[subgraph].can_list_keys;
    }
    const char* access = dice.one_of({"fetch", "ask", can_prefetch ? "prefetch" : "ask"});
    if (!ids.empty())
      steps.push_back(fmt::format(R"({{"subgraphs": [{}], "access": "{}"}})", fmt::join(ids, ","), access));
  }
  return steps;
}

}  // namespace

std::string random_plan(const engine::RunOptions& options, Dice& dice) {
  const engine::Job job(options);
  std::vector<std::string> keys;
  for (const planner::Group& group : job.demand.groups) {
    std::vector<std::string> blocks;
    for (std::size_t block = 0; block < group.blocks.size(); ++block) {
      if (group.blocks[block].for_all_keys && dice.chance(40))
        blocks.push_back(fmt::format(R"({{"id": "{}", "access": "prefetch"}})", engine::block_id(block)));
    }
    keys.push_back(fmt::format(R"({{"key": "{}", "steps": [{}], "blocks": [{}]}})",
                               engine::key_name(job.program, group),
                               fmt::join(random_steps(group, dice), ","), fmt::join(blocks, ",")));
  }
  return fmt::format(R"({{"version": 1, "keys": [{}]}})", fmt::join(keys, ","));
}

}  // namespace semcep::twin
