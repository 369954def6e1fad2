#include "reasoning/rules/history.h"

#include <algorithm>

#include "model/components.h"

namespace semcep::reasoning {

using model::Value;
using Kind = Memory::Kind;

History::History(World& world) : world_(world), feeds_itself_(world.facts.size()) {
  model::Needs needs(world.facts.size());
  for (const Clause& clause : world.program.clauses) {
    for (const Goal& goal : clause.goals) needs[clause.head].push_back(goal.relation);
  }
  for (const Memory& memory : world.program.memories) {
    if (memory.kind == Kind::kRecent) needs[memory.relation].push_back(memory.watched);
  }
  const model::Components cycles = model::components_of(needs);
  for (const Memory& memory : world.program.memories)
    feeds_itself_[memory.relation] = cycles.of_node[memory.relation] == cycles.of_node[memory.watched];
}

void History::bring_up_to_date() {
  const Value* row = rows_.data();
  for (const auto [relation, until] : notes_) {
    world_.facts[relation].put(row, until);
    row += world_.facts[relation].width();
  }
  notes_.clear();
  rows_.clear();
  reminders_.take_until(world_.now, [this](const Reminder& reminder) { remind(reminder); });
}

void History::remind(const Reminder& reminder) {
  const Memory& memory = *reminder.memory;
  if (memory.kind == Kind::kReached) {
    const Value point = Value::integer(world_.now);
    return world_.facts[memory.relation].put(&point, later(world_.now, memory.length));
  }
  // Its id may have gone to another fact, which is then as good.
  const Facts& watched = world_.facts[memory.watched];
  const Fact& fact = watched.at(reminder.fact);
  if (!fact.is_new() && later(fact.since, memory.length) == world_.now)
    world_.facts[memory.relation].put(watched[reminder.fact], kAlways);
}

void History::take_note() {
  for (const Memory& memory : world_.program.memories) {
    const Facts& watched = world_.facts[memory.watched];
    if (memory.kind != Kind::kDated) {
      for (const RowId id : watched.touched()) note_change(memory, id);
    } else if (watched.size() > 0) {
      for (const RowId id : watched.ids()) {
        if (watched.at(id).until >= world_.now)
          note(memory, id, later(world_.now, memory.length), world_.now);
      }
    }
  }
}

void History::note_change(const Memory& memory, RowId id) {
  const Point now = world_.now;
  const Facts& watched = world_.facts[memory.watched];
  const Fact& fact = watched.at(id);
  const bool holds = fact.until >= now;
  const bool has_turned = holds == fact.is_new();
  switch (memory.kind) {
    case Kind::kRecent:
      // One that holds because it held would else be prolonged a little at a time, for ever.
      if (holds && feeds_itself_[memory.relation] ? has_turned
                                                  : has_turned || (holds && fact.until != fact.was))
        note(memory, id,
             holds && feeds_itself_[memory.relation] ? kAlways
                                                     : later(std::max(fact.until, now - 1), memory.length));
      return;
    case Kind::kUnbroken:
      if (has_turned && holds && now != world_.start)
        return reminders_.add(later(now, memory.length), {&memory, id});
      if (has_turned && (holds || world_.facts[memory.relation].find(watched[id]) != kNoRow))
        note(memory, id, holds ? kAlways : now);
      return;
    case Kind::kReached: {
      const Value point = watched[id][watched.width() - 1];
      if (has_turned && holds && point.kind() == model::Kind::kInteger && point.as_integer() > now)
        reminders_.add(point.as_integer(), {&memory});
      return;
    }
    default:
      if (has_turned)
        note(memory, id, holds ? kAlways : now,
             memory.kind == Kind::kSince ? std::optional(holds ? now : fact.since) : std::nullopt);
  }
}

void History::note(const Memory& memory, RowId fact, Point until, std::optional<Point> point) {
  const Facts& watched = world_.facts[memory.watched];
  notes_.push_back({memory.relation, until});
  rows_.insert(rows_.end(), watched[fact], watched[fact] + watched.width());
  if (point) rows_.push_back(Value::integer(*point));
}

void History::save(model::StateWriter& out) const {
  out.number(notes_.size());
  std::span<const Value> rows = rows_;
  for (const auto [relation, until] : notes_) {
    out.text(world_.program.relations[relation].name);
    out.integer(until);
    for (const Value value : rows.first(world_.facts[relation].width())) out.value(value);
    rows = rows.subspan(world_.facts[relation].width());
  }
}

void History::restore(model::StateReader& in, Point passed) {
  for (std::size_t count = in.count(); count > 0; --count) {
    const std::vector<RelationSpec>& relations = world_.program.relations;
    const RelationId relation =
        std::ranges::find(relations, in.text(), &RelationSpec::name) - relations.begin();
    if (relation == relations.size()) model::StateReader::fail();
    notes_.push_back({relation, in.integer()});
    std::generate_n(std::back_inserter(rows_), world_.facts[relation].width(), [&] { return in.value(); });
  }
  for (const Memory& memory : world_.program.memories) {
    const Facts& watched = world_.facts[memory.watched];
    for (const RowId id : memory.kind == Kind::kUnbroken ? watched.ids() : std::vector<RowId>()) {
      const Point due = later(watched.at(id).since, memory.length);
      if (!watched.at(id).is_new() && due > passed) reminders_.add(due, {&memory, id});
    }
  }
}

}  // namespace semcep::reasoning
