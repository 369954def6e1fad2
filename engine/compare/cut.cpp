#include "engine/compare/cut.h"

#include <algorithm>
#include <set>

namespace semcep::engine::compare {
namespace {

using sparql::Pattern;
using sparql::Slot;
using sparql::Slots;
using sparql::TriplePattern;

bool is_same(const sparql::Node& left, const sparql::Node& right) {
  return left.slot == right.slot && (left.is_variable() || left.constant == right.constant);
}

bool is_same(const TriplePattern& left, const TriplePattern& right) {
  return is_same(left.subject, right.subject) && is_same(left.predicate, right.predicate) &&
         is_same(left.object, right.object) && left.path == right.path;
}

bool is_in(const TriplePattern& triple, std::span<const planner::Subgraph> subgraphs) {
  return std::ranges::any_of(subgraphs, [&](const planner::Subgraph& subgraph) {
    return std::ranges::any_of(subgraph.triples, [&](const auto& other) { return is_same(triple, other); });
  });
}

// Erases the mandatory triples that `goes` picks.
void erase_triples(Pattern& body, const std::function<bool(const TriplePattern&)>& goes) {
  for (TriplePattern* triple : patterns::mandatory_triples(body)) {
    if (goes(*triple)) *triple = {};
  }
  const auto erase_blanks = [](Pattern& part) {
    std::erase_if(part.triples, [](const TriplePattern& triple) { return is_same(triple, {}); });
  };
  sparql::walk(body, {.pattern = erase_blanks});
}

class Cutter {
 public:
  Cutter(sparql::Block& block, const patterns::Condition& condition, Slots read_elsewhere)
      : block_(block), needed_(std::move(read_elsewhere)) {
    for (const auto& input : condition.inputs) key_ = sparql::united(key_, {input.slot});
    Pattern rest = block.body;
    erase_triples(rest, [](const TriplePattern&) { return true; });
    needed_ = sparql::united(needed_, sparql::mentioned(rest));
  }

  [[nodiscard]] std::vector<planner::Subgraph> subgraphs() const {
    return planner::cut_into_subgraphs(with_key_first(block_.body), {}, key_.size());
  }

  void keep_first(std::size_t count) {
    const std::vector<planner::Subgraph> all = subgraphs();
    std::vector<planner::Subgraph> kept = all;
    kept.resize(std::min(count, all.size()));
    for (const Slot slot : needed_) {
      if (auto chain = planner::chain_to(moved(slot), with_key_first(block_.body), key_.size()))
        kept.push_back(std::move(*chain));
    }
    const Slots before = sparql::mentioned(block_.body);
    erase_triples(block_.body, [&](const TriplePattern& written) {
      const TriplePattern triple = with_key_first({.triples = {written}}).triples.front();
      return is_in(triple, all) && !is_in(triple, kept);
    });
    drop_filters_on(sparql::without(before, sparql::united(key_, sparql::mentioned(block_.body))));
  }

 private:
  // The planner wants the key in the first slots.
  [[nodiscard]] Slot moved(Slot slot) const {
    const auto place = static_cast<Slot>(std::ranges::find(key_, slot) - key_.begin());
    return place < key_.size() ? place : place + slot;
  }

  [[nodiscard]] Pattern with_key_first(Pattern pattern) const {
    sparql::for_each_slot(pattern, [this](Slot& slot) { slot = moved(slot); });
    return pattern;
  }

  void drop_filters_on(const Slots& gone) {
    const auto can_stay = [&](const sparql::Expression& filter) {
      return sparql::common(sparql::mentioned(filter), gone).empty();
    };
    std::vector<sparql::Expression> filters;
    for (const sparql::Expression& filter : block_.filters) {
      std::ranges::copy_if(can_stay(filter) ? std::vector{filter} : sparql::conjuncts(filter),
                           std::back_inserter(filters), can_stay);
    }
    block_.filters = std::move(filters);
  }

  sparql::Block& block_;
  Slots needed_;
  Slots key_;
};

// The step's conditions, with only those outputs that the statement cannot do without. Its own filters can
// go, and a column that lists the values of a variable can be empty.
patterns::StepConditions essentials_of(patterns::ComplexEvent event, std::size_t step,
                                       const patterns::Program& program) {
  event.steps[step].block.filters.clear();
  std::erase_if(event.columns, [](const patterns::Column& each) { return each.variable != sparql::kNoSlot; });
  return patterns::conditions_of(event, program).steps[step];
}

// One for each block that the job runs, those of logical events included.
std::vector<Cutter> cutters_of(Job& job) {
  patterns::Program& program = job.program;
  std::vector<Cutter> cutters;
  std::set<std::size_t> met;
  const auto add_sources = [&](patterns::Source source) {
    while (source.logical_event && met.insert(*source.logical_event).second) {
      patterns::LogicalEvent& event = program.logical_events[*source.logical_event];
      cutters.emplace_back(event.step.block, patterns::condition_of(event, program), Slots());
      source = event.step.source;
    }
  };
  for (const planner::StatementDemand& statement : job.demand.statements) {
    patterns::ComplexEvent& event = program.complex_events[statement.event];
    std::vector<patterns::Step>& steps = event.steps;
    for (std::size_t step = 0; step < steps.size(); ++step) {
      const patterns::StepConditions conditions = essentials_of(event, step, program);
      if (!conditions.correlated) cutters.emplace_back(steps[step].block, conditions.own, conditions.outputs);
      add_sources(steps[step].source);
    }
  }
  for (const planner::ReasonerDemand& wanted : job.demand.reasoners)
    std::ranges::for_each(program.reasoners[wanted.reasoner].sources, add_sources);
  return cutters;
}

}  // namespace

std::size_t most_subgraphs(Job& job) {
  std::size_t most = 0;
  for (const Cutter& cutter : cutters_of(job)) most = std::max(most, cutter.subgraphs().size());
  return most;
}

void cut_blocks(Job& job, std::size_t subgraphs) {
  for (Cutter& cutter : cutters_of(job)) cutter.keep_first(subgraphs);
  job.demand = planner::demand_of(job.program, job.demand.producers, job.ontology.rules, job.terms);
}

}  // namespace semcep::engine::compare
