#include "reasoning/rules/component.h"

#include <algorithm>

namespace semcep::reasoning {
namespace {

using model::Value;

void move_all(Bag& from, Bag& to) {
  for (const RowId id : from.ids()) {
    to.change(from[id], from.at(id));
    from.erase(id);
  }
}

void save_bag(const Bag& bag, model::StateWriter& out) {
  out.number(bag.size());
  for (const RowId id : bag.ids()) {
    out.values({bag[id], bag.width()});
    out.integer(bag.at(id));
  }
}

// Into nothing, if `bag` is null.
void restore_bag(Bag* bag, model::StateReader& in) {
  for (std::size_t count = in.count(); count > 0; --count) {
    const std::vector<Value> row = in.values();
    const std::int64_t weight = in.integer();
    if (bag != nullptr && row.size() != bag->width()) model::StateReader::fail();
    if (bag != nullptr) bag->change(row.data(), weight);
  }
}

}  // namespace

bool has_feedback(const patterns::Rules& rules) {
  return std::ranges::any_of(rules.contexts, &patterns::RuleContext::has_feedback);
}

Component::Component(const Surroundings& surroundings, const patterns::Reasoner& statement,
                     const std::vector<std::size_t>& contexts, const std::vector<Belief>& observed,
                     model::Account& account)
    : lowered_(lower(*statement.rules, contexts, has_feedback(*statement.rules), observed)),
      evaluator_(lowered_.program, surroundings.program.files.place(statement.span), statement.rules->clock,
                 surroundings, account),
      inlets_(evaluator_.world(), statement, contexts) {
  for (const auto& [belief, relation] : lowered_.beliefs) {
    const std::size_t arity = lowered_.program.relations[relation].arity;
    outboxes_.push_back({belief, relation, Bag(arity), Bag(arity)});
  }
  const std::vector<patterns::RuleContext>& all = statement.rules->contexts;
  std::int64_t delay = 0;
  for (const std::size_t number : contexts) {
    takes_ = std::max(takes_, all[number].takes);
    restarts_ |= all[number].restarts;
    for (const patterns::RuleContext& other : all)
      delay = std::max(delay, all[number].delay_from(other.name));
  }
  if (has_feedback(*statement.rules)) takes_ = later(takes_, delay);
}

void Component::receive(const Import& import, const Value* row, bool holds, Point point) {
  Facts& facts = evaluator_.world().facts[import.relation];
  const RowId id = facts.find(row);
  if (holds == (id != kNoRow && facts.at(id).until >= point)) return;
  facts.put(row, holds ? kAlways : point - 1);
  note_arrival(point);
}

void Component::publish_if_due(Point now, const Publish& publish) {
  if (due_ > now) return;
  due_ = kAlways;
  woken_ = now;
  for (Outbox& outbox : outboxes_) {
    Bag& done = outbox.under_way;
    for (const RowId id : done.ids()) publish(outbox.belief, {done[id], done.width()}, done.at(id) > 0);
    done = Bag(done.width());
  }
}

void Component::evaluate(Point now, const Publish& publish) {
  woken_ = kAlways;
  const bool may_start = due_ == kAlways || restarts_;
  if (takes_ > 0) evaluator_.world().facts[PlainProgram::kIdle].put(nullptr, may_start ? kAlways : now - 1);
  const auto observer = [&] { observe(now, publish); };
  evaluator_.evaluate(now, std::cref(observer));
  if (takes_ > 0 && may_start && has_work_) start_computation(now);
}

void Component::observe(Point now, const Publish& publish) {
  for (Outbox& outbox : outboxes_) {
    const Facts& facts = evaluator_.world().facts[outbox.relation];
    for (const RowId id : facts.touched()) {
      const bool holds = facts.at(id).until >= now;
      if (holds != facts.at(id).is_new()) continue;
      has_work_ = true;
      if (takes_ == 0) {
        publish(outbox.belief, {facts[id], facts.width()}, holds);
      } else {
        outbox.waiting.change(facts[id], holds ? 1 : -1);
      }
    }
  }
}

void Component::start_computation(Point now) {
  has_work_ = false;
  due_ = later(now, takes_);
  for (Outbox& outbox : outboxes_) move_all(outbox.waiting, outbox.under_way);
}

void Component::publish_again(const Publish& publish) {
  for (const Outbox& outbox : outboxes_) {
    const Facts& facts = evaluator_.world().facts[outbox.relation];
    Bag published(facts.width());
    for (const RowId id : facts.ids()) {
      if (!facts.at(id).is_new()) published.change(facts[id], 1);
    }
    for (const Bag* changes : {&outbox.under_way, &outbox.waiting}) {
      for (const RowId id : changes->ids()) published.change((*changes)[id], -changes->at(id));
    }
    for (const RowId id : published.ids()) publish(outbox.belief, {published[id], published.width()}, true);
  }
}

std::size_t Component::memory() const {
  std::size_t bytes = evaluator_.memory();
  for (const Outbox& outbox : outboxes_) bytes += outbox.under_way.memory() + outbox.waiting.memory();
  return bytes;
}

void Component::mark(model::LiveTerms& live) const {
  evaluator_.mark(live);
  inlets_.mark(live);
  for (const Outbox& outbox : outboxes_) {
    outbox.under_way.mark(live);
    outbox.waiting.mark(live);
  }
}

void Component::save(model::StateWriter& out) const {
  evaluator_.save(out);
  inlets_.save(out);
  out.integer(due_);
  out.number(has_work_ ? 1 : 0);
  out.number(outboxes_.size());
  for (const Outbox& outbox : outboxes_) {
    out.text(lowered_.program.relations[outbox.relation].name);
    save_bag(outbox.under_way, out);
    save_bag(outbox.waiting, out);
  }
}

void Component::restore(model::StateReader& in, Point passed) {
  evaluator_.restore(in, passed);
  inlets_.restore(in);
  due_ = in.integer();
  has_work_ = in.number() != 0;
  for (std::size_t count = in.count(); count > 0; --count) {
    const auto name_of = [this](const Outbox& each) -> const std::string& {
      return lowered_.program.relations[each.relation].name;
    };
    const auto outbox = std::ranges::find(outboxes_, in.text(), name_of);
    restore_bag(outbox == outboxes_.end() ? nullptr : &outbox->under_way, in);
    restore_bag(outbox == outboxes_.end() ? nullptr : &outbox->waiting, in);
  }
}

}  // namespace semcep::reasoning
