#include "reasoning/rules/solving.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "reasoning/rules/clingo.h"
#include "sparql/evaluation/rows.h"

namespace semcep::reasoning {
namespace {

using model::Value;

// Numbers and sorts what is open, so that the solver's input does not depend on any id.
class Grounding {
 public:
  explicit Grounding(World& world) : world_(world), numbers_(world.facts.size()) {
    for (RelationId relation = 0; relation < world.facts.size(); ++relation) {
      if (world.program.relations[relation].is_derived && relation != PlainProgram::kViolated)
        number_atoms(relation);
    }
  }

  [[nodiscard]] bool has_open_atoms() const { return !atoms_.empty(); }

  void add(const Clause& clause, const Value* values) {
    Instance instance{.rule = {.is_choice = clause.is_choice}};
    if (clause.head != PlainProgram::kViolated) {
      const State head = state_of(clause.head, clause.arguments, values);
      if (head.is_certain) return;
      instance.rule.head = head.atom;
    }
    for (const Goal& goal : clause.goals) {
      if (goal.kind != Goal::Kind::kFact || !world_.program.relations[goal.relation].is_derived) continue;
      const State state = state_of(goal.relation, goal.arguments, values);
      if (goal.negated && state.is_certain) return;
      if (state.atom != 0)
        (goal.is_bridge && !goal.negated ? instance.bridges : instance.rule.body)
            .push_back(goal.negated ? -state.atom : state.atom);
    }
    instances_.push_back(std::move(instance));
  }

  // A choice is made before and after the changes of a point, and should be the same.
  void tie_to_original(RelationId relation) {
    const std::optional<RelationId> original = world_.program.relations[relation].original;
    if (!original) return;
    for (const auto& [id, atom] : numbers_[relation]) {
      const RowId same = world_.facts[*original].find(world_.facts[relation][id]);
      if (numbers_[*original].contains(same)) twins_.emplace(atom, numbers_[*original].at(same));
    }
  }

  // An answer set is an equilibrium in which every belief has a cause.
  std::optional<std::vector<bool>> solve() {
    std::ranges::sort(instances_);
    instances_.erase(std::ranges::unique(instances_).begin(), instances_.end());
    std::optional<std::vector<bool>> answer = answer_set_of(program(false), world_.surroundings.heed_stop);
    if (answer || std::ranges::all_of(instances_, [](const Instance& each) { return each.bridges.empty(); }))
      return answer;
    return answer_set_of(program(true), world_.surroundings.heed_stop);
  }

  void adopt(const std::vector<bool>& answer) {
    for (std::size_t atom = 0; atom < atoms_.size(); ++atom)
      world_.facts[atoms_[atom].first].set(atoms_[atom].second, answer[atom + 1] ? kAlways : world_.now - 1);
  }

 private:
  struct State {
    bool is_certain = false;
    std::int32_t atom = 0;  // if it is open
  };
  struct Instance {
    GroundProgram::Rule rule;
    std::vector<std::int32_t> bridges;  // more of its body

    friend auto operator<=>(const Instance&, const Instance&) = default;
  };

  void number_atoms(RelationId relation) {
    const Facts& facts = world_.facts[relation];
    std::vector<RowId> open = facts.touched();
    std::erase_if(open, [&](RowId id) { return facts.at(id).until != world_.now; });
    std::ranges::sort(open, [&](RowId left, RowId right) {
      return sparql::precedes({facts[left], facts.width()}, {facts[right], facts.width()},
                              world_.surroundings.terms);
    });
    for (const RowId id : open) {
      atoms_.emplace_back(relation, id);
      numbers_[relation][id] = static_cast<std::int32_t>(atoms_.size());
    }
  }

  State state_of(RelationId relation, const std::vector<sparql::Node>& terms, const Value* values) {
    fill_in(terms, values, row_);
    const RowId id = world_.facts[relation].find(row_.data());
    const Point until = id == kNoRow ? kNever : world_.facts[relation].at(id).until;
    return {until > world_.now, until == world_.now ? numbers_[relation].at(id) : 0};
  }

  // A belief may support itself through a bridge rule that asks only that it be not absent.
  [[nodiscard]] GroundProgram program(bool allows_mutual_support) const {
    GroundProgram ground{static_cast<std::int32_t>(atoms_.size())};
    for (auto [rule, bridges] : instances_) {
      for (const std::int32_t atom : bridges) {
        if (allows_mutual_support) ground.rules.push_back({++ground.atoms, false, {-atom}});
        rule.body.push_back(allows_mutual_support ? -ground.atoms : atom);
      }
      ground.rules.push_back(std::move(rule));
    }
    for (const auto& [one, other] : twins_) {
      ground.avoided.push_back(++ground.atoms);
      ground.rules.push_back({ground.atoms, false, {one, -other}});
      ground.rules.push_back({ground.atoms, false, {-one, other}});
    }
    for (std::int32_t atom = 1; atom <= std::ssize(atoms_); ++atom) {
      const auto [relation, id] = atoms_[atom - 1];
      const Facts& facts = world_.facts[relation];
      if (world_.program.relations[relation].is_belief)
        ground.preferred.push_back(facts.at(id).is_new() ? -atom : atom);
      if (!world_.program.relations[relation].is_weighted) continue;
      const Value weight = world_.surroundings.terms.denoted(facts[id][facts.width() - 1]);
      if (weight.is_number() && std::isfinite(weight.to_double()))
        ground.weights.emplace_back(atom, weight.to_double());
    }
    return ground;
  }

  World& world_;
  std::vector<std::pair<RelationId, RowId>> atoms_;
  std::vector<std::unordered_map<RowId, std::int32_t>> numbers_;  // by relation
  std::vector<Instance> instances_;
  std::set<std::pair<std::int32_t, std::int32_t>> twins_;
  std::vector<Value> row_;
};

bool has_facts(const Facts& facts, Point from, Point to) {
  return std::ranges::any_of(
      facts.touched(), [&](RowId id) { return facts.at(id).until >= from && facts.at(id).until <= to; });
}

bool choose(World& world, std::deque<Deriver>& derivers) {
  Facts& violated = world.facts[PlainProgram::kViolated];
  if (has_facts(violated, world.now + 1, kAlways)) return false;
  Grounding grounding(world);
  if (!grounding.has_open_atoms()) return true;
  for (Deriver& deriver : derivers) {
    const auto is_open = [&](RelationId relation) {
      return has_facts(world.facts[relation], world.now, world.now);
    };
    if (std::ranges::any_of(deriver.stratum().relations, is_open))
      deriver.ground(std::bind_front(&Grounding::add, &grounding));
    if (!deriver.stratum().is_open) continue;
    for (const RelationId relation : deriver.stratum().relations) grounding.tie_to_original(relation);
  }
  const std::optional<std::vector<bool>> answer = grounding.solve();
  if (answer) grounding.adopt(*answer);
  violated.end_all(world.now);
  return answer.has_value();
}

// Its values must come from the other atoms of the rule, or there would be no end to them.
std::optional<Clause> supposition_of(const Goal& bridge, const Clause& clause) {
  Clause supposition{bridge.relation, bridge.arguments, {}, {}, clause.width, true, true};
  if (std::ranges::none_of(bridge.arguments, &sparql::Node::is_variable)) return supposition;
  std::set<sparql::Slot> bound{sparql::kNoSlot};
  for (const Goal& goal : clause.goals) {
    if (goal.is_bridge || goal.negated || goal.kind == Goal::Kind::kLive) continue;
    supposition.goals.push_back(goal);
    for (const sparql::Node& node : goal.arguments) bound.insert(node.slot);
  }
  const auto is_bound = [&](const sparql::Node& node) { return bound.contains(node.slot); };
  return std::ranges::all_of(bridge.arguments, is_bound) ? std::optional(supposition) : std::nullopt;
}

}  // namespace

std::deque<Clause> suppose_bridge_atoms(std::vector<Stratum>& strata) {
  std::deque<Clause> suppositions;
  for (Stratum& stratum : strata) {
    for (const Clause* clause : std::vector(stratum.clauses)) {
      for (const Goal& goal : clause->goals) {
        if (!goal.is_bridge || goal.negated || !std::ranges::binary_search(stratum.relations, goal.relation))
          continue;
        if (std::optional<Clause> supposition = supposition_of(goal, *clause))
          stratum.clauses.push_back(&suppositions.emplace_back(std::move(*supposition)));
      }
    }
  }
  return suppositions;
}

Solution solve(World& world, std::deque<Deriver>& derivers) {
  for (Deriver& deriver : derivers) deriver.derive_anew(View::kPossible);
  Solution solution;
  for (RelationId relation = 0; relation < world.facts.size(); ++relation)
    solution.follows_clock |= world.program.relations[relation].follows_clock &&
                              has_facts(world.facts[relation], world.now, kAlways);
  solution.exists = choose(world, derivers);
  for (RelationId relation = 0; !solution.exists && relation < world.facts.size(); ++relation) {
    const bool is_kept =
        std::ranges::count(world.program.stored, relation, &std::pair<RelationId, RelationId>::second) > 0;
    if (world.program.relations[relation].is_derived && !is_kept) world.facts[relation].end_all(world.now);
  }
  return solution;
}

}  // namespace semcep::reasoning
