#include "enrichment/run_plan.h"

#include <algorithm>

namespace semcep::enrichment {
namespace {

using model::Table;
using planner::Work;
using Keys = std::vector<std::size_t>;  // rows of the table of keys

class PlanRun {
 public:
  PlanRun(const planner::Group& group, const Table& keys, Questions& questions, bool joins_steps)
      : group_(group),
        keys_(keys),
        questions_(questions),
        joins_steps_(joins_steps),
        asked_(group.subgraphs.size()),
        alive_(group.blocks.size(), std::vector<bool>(keys.size(), true)) {}

  void take_step(const planner::PlanStep& step, Work& work) {
    work.keys += static_cast<double>(needing(step.subgraphs).size());
    for (std::span<const std::size_t> rest = step.subgraphs; !rest.empty();) {
      const auto part = rest.first(std::min(rest.size(), planner::kSubgraphsPerRequest));
      rest = rest.subspan(part.size());
      const Keys keys = needing(part);
      if (!keys.empty()) rule_out(part, keys, questions_.test(part, step.access, table_of(keys), work));
    }
    for (const std::size_t subgraph : step.subgraphs) asked_[subgraph] = true;
    work.passed += static_cast<double>(needing(step.subgraphs).size());
  }

  // All blocks are asked before any answer is awaited, so that their requests overlap.
  std::vector<Verdict> decide(const std::vector<planner::Access>& accesses, std::vector<Work>& work) {
    std::vector<Keys> keys(group_.blocks.size());
    std::vector<std::optional<Questions::Answer>> answers(group_.blocks.size());
    for (std::size_t block = 0; block < group_.blocks.size(); ++block) {
      keys[block] = alive_for_any({block});
      work[block].keys += static_cast<double>(keys[block].size());
      const std::optional<std::size_t> same_as = group_.blocks[block].same_as;
      if (keys[block].empty() || (same_as && asked_[*same_as])) continue;
      answers[block] = questions_.solve(block, accesses[block], table_of(keys[block]), work[block]);
    }

    std::vector<Verdict> verdicts(keys_.size());
    for (std::uint32_t block = 0; block < group_.blocks.size(); ++block) {
      std::vector<model::SharedTable> solutions;
      if (answers[block]) solutions = answers[block]->get(work[block]);
      const bool has_outputs = !group_.blocks[block].lookup.outputs.empty();
      for (std::size_t at = 0; at < keys[block].size(); ++at) {
        if (answers[block] && !solutions[at]) continue;
        verdicts[keys[block][at]].push_back({block, has_outputs ? solutions[at] : nullptr});
        ++work[block].passed;
      }
    }
    return verdicts;
  }

 private:
  [[nodiscard]] std::vector<std::size_t> blocks_with(std::span<const std::size_t> subgraphs) const {
    std::vector<std::size_t> blocks;
    for (std::size_t block = 0; block < group_.blocks.size(); ++block) {
      const std::vector<std::size_t>& own = group_.blocks[block].subgraphs;
      if (std::ranges::find_first_of(own, subgraphs) != own.end()) blocks.push_back(block);
    }
    return blocks;
  }

  [[nodiscard]] Keys alive_for_any(const std::vector<std::size_t>& blocks) const {
    Keys keys;
    for (std::size_t key = 0; key < keys_.size(); ++key) {
      if (std::ranges::any_of(blocks, [&](std::size_t block) { return alive_[block][key]; }))
        keys.push_back(key);
    }
    return keys;
  }

  [[nodiscard]] Keys needing(std::span<const std::size_t> subgraphs) const {
    return alive_for_any(blocks_with(subgraphs));
  }

  [[nodiscard]] Table table_of(const Keys& keys) const {
    Table table(keys_.width());
    for (const std::size_t key : keys) table.add_row(keys_[key]);
    return table;
  }

  void rule_out(std::span<const std::size_t> subgraphs, const Keys& keys,
                const std::vector<std::uint32_t>& holding) {
    for (std::size_t bit = 0; bit < subgraphs.size(); ++bit) {
      if (!joins_steps_ && group_.subgraphs[subgraphs[bit]].foreign_triples > 0) continue;
      for (const std::size_t block : blocks_with(subgraphs.subspan(bit, 1))) {
        for (std::size_t at = 0; at < keys.size(); ++at) {
          if ((holding[at] >> bit & 1U) == 0) alive_[block][keys[at]] = false;
        }
      }
    }
  }

  const planner::Group& group_;
  const Table& keys_;
  Questions& questions_;
  bool joins_steps_;
  std::vector<bool> asked_;
  std::vector<std::vector<bool>> alive_;  // by block, then key
};

}  // namespace

std::vector<Verdict> run_plan(const planner::Group& group, const Table& keys, Questions& questions,
                              PlanRecord& record, bool joins_steps) {
  PlanRun run(group, keys, questions, joins_steps);
  record.new_keys += keys.size();
  for (std::size_t step = 0; step < record.plan.steps.size(); ++step)
    run.take_step(record.plan.steps[step], record.steps[step]);
  return run.decide(record.plan.blocks, record.blocks);
}

}  // namespace semcep::enrichment
