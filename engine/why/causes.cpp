#include "engine/why/causes.h"

#include <algorithm>

#include <fmt/format.h>

namespace semcep::engine::why {
namespace {

using patterns::ComplexEvent;
using patterns::PatternNode;

// False if there is no SIM.
bool turn_sim_into_and(PatternNode& node) {
  bool is_changed = node.op == PatternNode::Op::kSim;
  if (is_changed) node.op = PatternNode::Op::kAnd;
  for (PatternNode& operand : node.operands) is_changed = turn_sim_into_and(operand) || is_changed;
  return is_changed;
}

// Repetitions and SAME are relaxed in the last step alone, since each step is the last of some shape.
class Relaxer {
 public:
  Relaxer(const ComplexEvent& shape, const Search& search)
      : shape_(shape), last_(shape.steps.back()), search_(search) {}

  void relax_policy() {
    if (shape_.policy == patterns::Policy::kAll) return;
    ComplexEvent relaxed = shape_;
    relaxed.policy = patterns::Policy::kAll;
    const bool is_strict = shape_.policy == patterns::Policy::kStrict;
    blame(is_strict ? "STRICT ends the run at an event in between" : kTakenByNext, "under ALL", relaxed);
  }

  void relax_partition(const patterns::Program& program) {
    const model::Schema& schema = program.streams[last_.source.stream].schema;
    std::vector<std::string> names;
    names.reserve(last_.partition.size());
    for (const std::size_t attribute : last_.partition) names.push_back(schema.attributes[attribute].name);
    if (names.empty()) return;
    ComplexEvent relaxed = shape_;
    for (patterns::Step& step : relaxed.steps) step.partition.clear();
    blame("the events are in different partitions",
          fmt::format("without PARTITION BY {}", fmt::join(names, ", ")), relaxed);
  }

  void relax_sim() {
    ComplexEvent relaxed = shape_;
    if (!turn_sim_into_and(relaxed.pattern)) return;
    blame("the times of the events differ", "with AND for SIM", relaxed);
  }

  void relax_same() {
    if (last_.same.empty()) return;
    ComplexEvent relaxed = shape_;
    relaxed.steps.back().same.clear();
    blame(fmt::format("the repetitions of {} do not agree", last_.alias), "without SAME", relaxed);
  }

  void relax_repetitions() {
    if (last_.least < 2) return;
    ComplexEvent relaxed = shape_;
    relaxed.steps.back().least = 1;
    relaxed.steps.back().most = last_.least - 1;
    std::ptrdiff_t most = 0;
    search_(relaxed, [&](const Match& match) {
      most = std::max(most, std::ranges::count(match.events, shape_.steps.size() - 1, &Match::Member::step));
    });
    if (most == 0) return;
    notes.push_back(fmt::format("too few repetitions: {} needs {}, and the longest run found has {}",
                                last_.alias, last_.least, most));
  }

  std::vector<std::string> notes;

 private:
  void blame(std::string_view cause, std::string_view change, const ComplexEvent& relaxed) {
    const std::size_t known = notes.size();
    search_(relaxed, [&](const Match& match) {
      if (notes.size() > known) return;
      notes.push_back(fmt::format("{}: {}, a candidate runs from {} to {}", cause, change,
                                  model::format_time(match.start), model::format_time(match.time)));
    });
  }

  const ComplexEvent& shape_;
  const patterns::Step& last_;
  const Search& search_;
};

}  // namespace

std::vector<std::string> causes_of_shape(const ComplexEvent& shape, const Search& search,
                                         const patterns::Program& program) {
  Relaxer relaxer(shape, search);
  relaxer.relax_policy();
  relaxer.relax_partition(program);
  relaxer.relax_sim();
  relaxer.relax_same();
  relaxer.relax_repetitions();
  return std::move(relaxer.notes);
}

// Once the shape has candidates, other partitions and times have more of them, which is no cause.
std::vector<std::string> causes_of_runs(const ComplexEvent& runs, const Search& search) {
  Relaxer relaxer(runs, search);
  relaxer.relax_policy();
  relaxer.relax_repetitions();
  return std::move(relaxer.notes);
}

}  // namespace semcep::engine::why
