#include "reasoning/rules/evaluator.h"

#include <algorithm>

#include <fmt/format.h>

#include "kb/knowledge.h"
#include "reasoning/rules/solving.h"

namespace semcep::reasoning {
namespace {

using model::Value;
using Effect = patterns::Rule::Effect;

std::deque<Facts> facts_for(const PlainProgram& program) {
  std::deque<Facts> facts;
  for (const RelationSpec& relation : program.relations) facts.emplace_back(relation.arity);
  return facts;
}

}  // namespace

Evaluator::Evaluator(const PlainProgram& program, std::string name, model::Duration clock,
                     const Surroundings& surroundings, model::Account& account)
    : name_(std::move(name)),
      clock_(clock),
      world_{program, surroundings, account, facts_for(program)},
      history_(world_),
      version_(surroundings.knowledge.version()),
      begun_(program.relations.size()) {
  std::vector<Stratum> strata = strata_of(program);
  needs_solver_ = std::ranges::any_of(strata, [](const Stratum& stratum) {
    return stratum.is_open || stratum.relations.front() == PlainProgram::kViolated;
  });
  if (needs_solver_) suppositions_ = suppose_bridge_atoms(strata);
  for (Stratum& stratum : strata) derivers_.emplace_back(std::move(stratum), world_);
  for (const Clause& clause : program.clauses) {
    reads_knowledge_ |= std::ranges::count(clause.goals, Goal::Kind::kKnown, &Goal::kind) > 0;
    reads_clock_ |= program.relations[clause.head].follows_clock;
  }
  for (const StoreChange& change : program.store_changes)
    surroundings.knowledge.require_store(change.source, name_);
}

void Evaluator::begin(Point start) {
  world_.start = wake_ = start;
  const Value first = Value::integer(start);
  world_.facts[PlainProgram::kStart].put(&first, kAlways);
  world_.facts[PlainProgram::kFirst].put(nullptr, start);
  world_.facts[PlainProgram::kIdle].put(nullptr, kAlways);
}

void Evaluator::evaluate(Point now, const std::function<void()>& observe) {
  world_.now = now;
  world_.count_effort();
  const bool is_woken = std::exchange(wake_, world_.program.reads_every_point ? now + 1 : kAlways) <= now;
  history_.bring_up_to_date();
  alarms_.take_until(now, [this](Alarm alarm) { ring(alarm); });
  if (reads_clock_) set_clock();
  if (!needs_solver_) {
    for (Deriver& deriver : derivers_) must_restart_ ? deriver.derive_anew(View::kPresent) : deriver.update();
  } else if (is_woken || has_news()) {
    choose_answer_set();
  }
  must_restart_ = false;
  history_.take_note();
  if (!world_.program.store_changes.empty()) change_stores();
  observe();
  settle();
}

void Evaluator::set_alarm(RelationId relation, RowId id) {
  Fact& fact = world_.facts[relation].at(id);
  if (fact.until >= fact.alarm - 1) return;
  fact.alarm = fact.until + 1;
  alarms_.add(fact.alarm, {static_cast<std::uint32_t>(relation), id});
}

// A fact that has been prolonged since is only looked at again later.
void Evaluator::ring(Alarm alarm) {
  Facts& facts = world_.facts[alarm.relation];
  Fact& fact = facts.at(alarm.fact);
  if (fact.alarm > world_.now) return;
  fact.alarm = kAlways;
  fact.until < world_.now ? facts.set(alarm.fact, fact.until) : set_alarm(alarm.relation, alarm.fact);
}

// It has no alarm, or no point could be skipped. What follows from it has one.
void Evaluator::set_clock() {
  const Value now = Value::integer(world_.now);
  world_.facts[PlainProgram::kNow].end_all(world_.now);
  world_.facts[PlainProgram::kNow].put(&now, world_.now);
}

bool Evaluator::has_news() const {
  return std::ranges::any_of(world_.facts, [&](const Facts& facts) {
    return std::ranges::any_of(facts.touched(), [&](RowId id) {
      return facts.at(id).is_new() == (facts.at(id).until >= world_.now);
    });
  });
}

void Evaluator::choose_answer_set() {
  const Solution solution = solve(world_, derivers_);
  if (solution.follows_clock) wake_ = world_.now + 1;
  if (std::exchange(has_answer_, solution.exists) && !solution.exists) {
    world_.surroundings.knowledge.notify(
        fmt::format("{}: warning: no answer set at {}, so nothing is concluded until there is one", name_,
                    model::format_time(world_.now * clock_)));
  }
  if (solution.exists) return;
  for (const auto& [stored, kept] : world_.program.stored) {
    for (const RowId id : world_.facts[kept].ids()) {
      if (world_.facts[kept].at(id).until >= world_.now)
        world_.facts[stored].put(world_.facts[kept][id], kAlways);
    }
  }
}

void Evaluator::change_stores() {
  std::map<std::string, std::map<Effect, std::vector<const Value*>>> changes;
  for (const auto& [source, effect, relation] : world_.program.store_changes) {
    const Facts& facts = world_.facts[relation];
    for (const RowId id : facts.ids()) {
      if (facts.at(id).until >= world_.now) changes[source][effect].push_back(facts[id]);
    }
  }
  for (auto& [source, triples] : changes) {
    if (!world_.source(source).change(triples[Effect::kRemove], triples[Effect::kAdd],
                                      triples[Effect::kUpdate]) ||
        !reads_knowledge_)
      continue;
    must_restart_ = true;
    wake_ = world_.now + 1;
  }
}

void Evaluator::settle() {
  for (RelationId relation = 0; relation < begun_.size(); ++relation) {
    world_.facts[relation].settle(world_.now, [&](RowId id, const Fact& fact) {
      begun_[relation] += fact.is_new() ? 1 : 0;
      if (relation != PlainProgram::kNow) set_alarm(relation, id);
    });
  }
}

void Evaluator::follow_knowledge(Point next) {
  if (std::exchange(version_, world_.surroundings.knowledge.version()) == version_) return;
  for (auto& [name, known] : world_.known) known.forget();
  if (!reads_knowledge_ || world_.start == kNever) return;
  must_restart_ = true;
  wake_ = std::min(wake_, next);
}

void Evaluator::end_round() {
  for (auto& [name, known] : world_.known) {
    known.commit();
    known.limit_memory();
  }
}

std::vector<OutlineStep> Evaluator::outline() const {
  const std::vector<RelationSpec>& relations = world_.program.relations;
  std::vector<OutlineStep> steps;
  std::map<RelationId, std::size_t> step_of;
  const auto given = [&](RelationId relation) {
    if (step_of.try_emplace(relation, steps.size()).second) {
      const bool is_memory = std::ranges::count(world_.program.memories, relation, &Memory::relation) > 0;
      steps.push_back({is_memory ? "history" : "given", relations[relation].name, {}, "", begun_[relation]});
    }
    return step_of[relation];
  };
  for (const Deriver& deriver : derivers_) {
    const Stratum& stratum = deriver.stratum();
    OutlineStep step{stratum.is_open ? "solve" : stratum.is_recursive ? "recursion" : "derive"};
    if (stratum.is_open)
      step.fallback =
          "it has a choice or a cycle through 'not', so the block is grounded at each point, and clingo "
          "chooses";
    if (stratum.relations.front() == PlainProgram::kViolated)
      step.fallback = "a point may have no answer set, so the block is grounded at each point";
    for (const Clause* clause : stratum.clauses) {
      for (const Goal& goal : clause->goals) {
        const bool has_step = goal.kind == Goal::Kind::kFact &&
                              (step_of.contains(goal.relation) ||
                               (!relations[goal.relation].is_derived && !relations[goal.relation].is_small));
        if (has_step && std::ranges::count(step.inputs, given(goal.relation)) == 0)
          step.inputs.push_back(given(goal.relation));
      }
    }
    for (const RelationId relation : stratum.relations) {
      step.detail += (step.detail.empty() ? "" : ", ") + relations[relation].name;
      step.rows += begun_[relation];
      step_of[relation] = steps.size();
    }
    steps.push_back(std::move(step));
  }
  return steps;
}

std::size_t Evaluator::memory() const {
  std::size_t bytes = history_.memory() + alarms_.memory();
  for (const Facts& facts : world_.facts) bytes += facts.memory();
  for (const auto& [name, known] : world_.known) bytes += known.memory();
  return bytes;
}

void Evaluator::mark(model::LiveTerms& live) const {
  for (const Facts& facts : world_.facts) facts.mark(live);
  for (const auto& [name, known] : world_.known) known.mark(live);
  history_.mark(live);
}

// Of derived facts it is enough to know which beliefs held, and what was stored.
bool Evaluator::is_saved(RelationId relation) const {
  const RelationSpec& spec = world_.program.relations[relation];
  const bool is_stored =
      std::ranges::count(world_.program.stored, relation, &std::pair<RelationId, RelationId>::first) > 0;
  return relation != PlainProgram::kNow && world_.facts[relation].size() > 0 &&
         (!spec.is_derived || spec.is_belief || is_stored);
}

void Evaluator::save(model::StateWriter& out) const {
  out.integer(world_.start);
  out.integer(world_.now);
  for (RelationId relation = 0; relation < world_.facts.size(); ++relation) {
    if (!is_saved(relation)) continue;
    const Facts& facts = world_.facts[relation];
    out.text(world_.program.relations[relation].name);
    out.number(facts.width());
    out.number(facts.size());
    for (const RowId id : facts.ids()) {
      for (const Value value : std::span(facts[id], facts.width())) out.value(value);
      for (const Point point : {facts.at(id).until, facts.at(id).was, facts.at(id).since}) out.integer(point);
    }
  }
  out.text("");
  history_.save(out);
}

void Evaluator::restore(model::StateReader& in, Point passed) {
  world_.start = in.integer();
  world_.now = in.integer();
  for (std::string_view name; !(name = in.text()).empty();) {
    const std::vector<RelationSpec>& relations = world_.program.relations;
    const RelationId relation = std::ranges::find(relations, name, &RelationSpec::name) - relations.begin();
    std::vector<Value> row(in.count());
    // It is gone if only a statement that has been edited since read it.
    Facts unread(row.size());
    Facts& facts = relation < relations.size() ? world_.facts[relation] : unread;
    if (facts.width() != row.size()) model::StateReader::fail();
    for (std::size_t count = in.count(); count > 0; --count) {
      for (Value& value : row) value = in.value();
      const RowId id = facts.find_or_add(row.data());
      facts.set(id, in.integer());
      facts.at(id).was = in.integer();
      facts.at(id).since = in.integer();
    }
  }
  history_.restore(in, passed);
  if (world_.start != kNever) wake_ = std::max(passed + 1, world_.start);
}

}  // namespace semcep::reasoning
