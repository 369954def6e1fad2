#include "reasoning/rules/deriver.h"

#include <algorithm>

namespace semcep::reasoning {

using model::Value;

Deriver::Deriver(Stratum stratum, World& world) : stratum_(std::move(stratum)), world_(world) {
  for (const Clause* clause : stratum_.clauses) {
    by_head_.emplace_back(*clause, stratum_, clause->arguments, nullptr, world);
    whole_.push_back({*clause, stratum_, {}, nullptr, world});
    for (const Goal& goal : clause->goals) {
      if (goal.kind != Goal::Kind::kFact) continue;
      const bool is_inner = std::ranges::binary_search(stratum_.relations, goal.relation);
      if (!is_inner || !goal.negated)
        (is_inner ? inner_ : outer_)
            .push_back({goal.relation, goal.negated, {*clause, stratum_, goal.arguments, &goal, world}});
    }
  }
}

void Deriver::drain(const auto& follow) {
  for (std::size_t next = 0; next < queue_.size(); ++next) {
    const auto [relation, id] = queue_[next];
    world_.facts[relation].at(id).is_queued = false;
    for (Trigger& trigger : inner_) {
      if (trigger.relation == relation) follow(trigger, id);
    }
  }
  queue_.clear();
}

void Deriver::update() {
  cut_short();
  rederive();
  const Point now = world_.now;
  for (Trigger& trigger : outer_) {
    const Facts& facts = world_.facts[trigger.relation];
    for (const RowId id : facts.touched()) {
      const Fact& fact = facts.at(id);
      if (trigger.negated ? !fact.is_new() && fact.until < now : fact.until > fact.was && fact.until >= now)
        conclude(trigger.search, facts[id], trigger.negated ? kAlways : fact.until, View::kPresent);
    }
  }
  follow_raised(View::kPresent);
}

void Deriver::cut_short() {
  const Point now = world_.now;
  for (Trigger& trigger : outer_) {
    const Facts& facts = world_.facts[trigger.relation];
    for (const RowId id : facts.touched()) {
      const Fact& fact = facts.at(id);
      if (trigger.negated ? fact.is_new() && fact.until >= now : fact.until < fact.was && fact.was >= now)
        cut_by(trigger, id, trigger.negated ? now - 1 : std::max(fact.until, now - 1));
    }
  }
  drain([this](Trigger& trigger, RowId id) {
    cut_by(trigger, id, world_.facts[trigger.relation].at(id).until);
  });
}

void Deriver::cut_by(Trigger& trigger, RowId id, Point until) {
  const Facts& facts = world_.facts[trigger.relation];
  trigger.search.find(facts[id], trigger.negated ? kAlways : facts.at(id).was, View::kBefore, found_);
  const Clause& clause = trigger.search.clause();
  Facts& heads = world_.facts[clause.head];
  for (std::size_t index = 0; index < found_.size(); ++index) {
    fill_in(clause.arguments, found_.values(index), row_);
    const RowId head = heads.find(row_.data());
    if (head == kNoRow || found_.until(index) < heads.at(head).was || heads.at(head).until <= until) continue;
    if (heads.at(head).until == heads.at(head).was) cut_.push_back({clause.head, head});
    heads.set(head, until);
    enqueue({clause.head, head});
  }
}

void Deriver::rederive() {
  for (const auto [relation, id] : cut_) {
    for (Search& search : by_head_) {
      if (search.clause().head == relation)
        conclude(search, world_.facts[relation][id], kAlways, View::kPresent);
    }
  }
  cut_.clear();
}

void Deriver::derive_anew(View view) {
  for (const RelationId relation : stratum_.relations) world_.facts[relation].end_all(world_.now);
  for (Search& search : whole_) conclude(search, nullptr, kAlways, view);
  follow_raised(view);
}

void Deriver::follow_raised(View view) {
  drain([&](Trigger& trigger, RowId id) {
    const Facts& facts = world_.facts[trigger.relation];
    conclude(trigger.search, facts[id], facts.at(id).until, view);
  });
}

void Deriver::conclude(Search& search, const Value* row, Point until, View view) {
  const Clause& clause = search.clause();
  search.find(row, clause.is_choice ? world_.now : until, view, found_);
  for (std::size_t index = 0; index < found_.size(); ++index) {
    fill_in(clause.arguments, found_.values(index), row_);
    raise(clause.head, row_.data(), found_.until(index));
  }
}

void Deriver::raise(RelationId relation, const Value* row, Point until) {
  constexpr std::size_t kFactsPerCheck = 4096;
  Facts& facts = world_.facts[relation];
  const RowId id = facts.find_or_add(row);
  if (facts.at(id).until >= until) return;
  facts.set(id, until);
  enqueue({relation, id});
  // Arithmetic may conclude without end.
  if (facts.touched().size() % kFactsPerCheck == 0)
    world_.account.require_room(facts.touched().size() *
                                (sizeof(Fact) + (facts.width() + 2) * sizeof(Value)));
}

void Deriver::enqueue(Ref fact) {
  if (stratum_.is_recursive && !std::exchange(world_.facts[fact.relation].at(fact.id).is_queued, true))
    queue_.push_back(fact);
}

void Deriver::ground(const std::function<void(const Clause&, const Value*)>& visit) {
  for (Search& search : whole_) {
    if (search.clause().only_supposes) continue;
    search.find(nullptr, kAlways, View::kPossible, found_);
    for (std::size_t index = 0; index < found_.size(); ++index) visit(search.clause(), found_.values(index));
  }
}

}  // namespace semcep::reasoning
