// The timeline of a block or a cycle of contexts: it evaluates their components in turn, and carries
// beliefs between them.
#include "reasoning/rules/system.h"

#include <algorithm>

#include "model/components.h"
#include "reasoning/rules/changes.h"
#include "reasoning/rules/component.h"

namespace semcep::reasoning {
namespace {

using model::Time;
using model::Value;
using patterns::Predicate;
using patterns::RuleContext;
using Belief = Component::Belief;

// Of a predicate that another context of the cycle believes.
std::optional<Belief> belief_of(const patterns::Rules& rules, const Predicate& predicate) {
  if (predicate.origin != Predicate::Origin::kContext || predicate.source) return std::nullopt;
  const auto other = std::ranges::find(rules.contexts, predicate.other, &RuleContext::name);
  return Belief(other - rules.contexts.begin(), *other->find(predicate.name, predicate.arity));
}

// Contexts go together if beliefs pass around between them in no time.
std::vector<std::vector<std::size_t>> contexts_by_component(const patterns::Rules& rules) {
  model::Needs needs;
  for (const RuleContext& context : rules.contexts) {
    needs.emplace_back();
    for (const Predicate& predicate : context.predicates) {
      const std::optional<Belief> belief = belief_of(rules, predicate);
      if (belief && (has_feedback(rules) ||
                     (rules.contexts[belief->first].takes == 0 && context.delay_from(predicate.other) == 0)))
        needs.back().push_back(belief->first);
    }
  }
  return model::components_of(needs).members;
}

std::vector<Belief> observed_in(const patterns::Rules& rules, const std::vector<std::size_t>& contexts) {
  std::vector<Belief> observed;
  for (const patterns::Rules::Output& output : rules.outputs) {
    if (output.predicate) observed.emplace_back(output.context, *output.predicate);
  }
  for (const RuleContext& context : rules.contexts) {
    for (const Predicate& predicate : context.predicates) {
      if (const std::optional<Belief> belief = belief_of(rules, predicate)) observed.push_back(*belief);
    }
  }
  std::erase_if(observed, [&](Belief belief) { return !std::ranges::binary_search(contexts, belief.first); });
  return observed;
}

// How long after an event it may still have an effect.
std::int64_t reach_of(const patterns::Rules& rules) {
  std::int64_t points = 1;
  for (const RuleContext& context : rules.contexts) {
    // A change may wait for one computation before its own.
    points = later(later(points, context.takes), context.takes);
    for (const auto& [other, delay] : context.delays) points = later(points, delay);
    for (const patterns::Rule& rule : context.rules) {
      for (const patterns::Literal& literal : rule.literals)
        points = later(points, literal.window.counts_events ? 0 : literal.window.length);
    }
  }
  return points;
}

class RuleSystem final : public Reasoner {
 public:
  RuleSystem(const Surroundings& surroundings, const patterns::Reasoner& statement, Output output)
      : rules_(*statement.rules),
        terms_(surroundings.terms),
        output_(std::move(output)),
        account_(surroundings.budget),
        reach_(reach_of(rules_)),
        links_of_source_(statement.sources.size()),
        publish_(
            [this](Belief belief, std::span<const Value> row, bool holds) { publish(belief, row, holds); }) {
    for (const RuleContext& context : rules_.contexts) listeners_.emplace_back(context.predicates.size());
    for (std::size_t number = 0; number < rules_.outputs.size(); ++number) {
      const patterns::Rules::Output& each = rules_.outputs[number];
      if (each.predicate) listeners_[each.context][*each.predicate].outputs.push_back(number);
    }
    for (const std::vector<std::size_t>& contexts : contexts_by_component(rules_)) {
      Component& component = components_.emplace_back(surroundings, statement, contexts,
                                                      observed_in(rules_, contexts), account_);
      for (const Import& import : component.imports()) add_link(component, import, statement.sources);
    }
  }

  void run(const Input& input) override {
    if (!has_begun_) begin(input);
    if (!has_begun_) return;
    for (Component& component : components_) component.evaluator().follow_knowledge(passed_ + 1);
    take_arrivals(input);
    if (input.clock == model::kForever) {
      evaluate_until(later(last_arrival_, reach_));
    } else if (const Point first_open = point_of(input.clock);
               input.is_last && time_of(first_open) == input.clock) {
      evaluate_until(first_open);
    } else {
      evaluate_until(first_open - 1);
    }
    for (Component& component : components_) component.evaluator().end_round();
    settle_account();
  }

  [[nodiscard]] Time last_deadline() const override {
    return has_begun_ ? time_of(later(last_arrival_, reach_)) : model::kDawn;
  }

  [[nodiscard]] std::vector<OutlineStep> outline() const override {
    std::vector<OutlineStep> all;
    for (const Component& component : components_) {
      const std::size_t first = all.size();
      for (OutlineStep& step : component.evaluator().outline()) {
        for (std::size_t& input : step.inputs) input += first;
        all.push_back(std::move(step));
      }
      if (component.takes() == 0 || all.size() == first) continue;
      all.push_back({"publish",
                     "after " + model::format_duration(time_of(component.takes())),
                     {all.size() - 1},
                     "",
                     all.back().rows});
    }
    return all;
  }
  void count_rows() override {}  // it always does

  [[nodiscard]] std::size_t memory() const override { return account_.used(); }

  void mark(model::LiveTerms& live) override {
    for (const Component& component : components_) component.mark(live);
    for (const auto& [point, messages] : mail_.all()) {
      for (const Message& message : messages) live.keep(message.row);
    }
  }

  void save(model::StateWriter& out) const override {
    out.number(has_begun_ ? 1 : 0);
    out.integer(passed_);
    out.integer(last_arrival_);
    for (const Component& component : components_) component.save(out);
    out.number(mail_.all().size());
    for (const auto& [point, messages] : mail_.all()) {
      out.integer(point);
      out.number(messages.size());
      for (const Message& message : messages) {
        out.number(message.link);
        out.values(message.row);
        out.number(message.holds ? 1 : 0);
      }
    }
  }

  void restore(model::StateReader& in) override {
    must_repeat_ = has_begun_ = in.number() != 0;
    passed_ = in.integer();
    last_arrival_ = in.integer();
    for (Component& component : components_) component.restore(in, passed_);
    for (std::size_t points = in.count(); points > 0; --points) {
      const Point point = in.integer();
      for (std::size_t count = in.count(); count > 0; --count) {
        Message message{in.number_below(links_.size()), in.values(), in.number() != 0};
        if (message.row.size() != links_[message.link].import->predicate->arity) model::StateReader::fail();
        mail_.add(point, std::move(message));
      }
    }
  }

 private:
  struct Link {
    Component* reader = nullptr;
    const Import* import = nullptr;
  };
  struct Message {
    std::size_t link = 0;
    std::vector<Value> row;
    bool holds = false;
  };
  struct Listeners {
    std::vector<std::size_t> outputs;
    std::vector<std::size_t> links;
  };

  void add_link(Component& reader, const Import& import, const std::vector<patterns::Source>& sources) {
    if (const std::optional<Belief> belief = belief_of(rules_, *import.predicate)) {
      listeners_[belief->first][belief->second].links.push_back(links_.size());
    } else {
      links_of_source_[std::ranges::find(sources, *import.predicate->source) - sources.begin()].push_back(
          links_.size());
    }
    links_.push_back({&reader, &import});
  }

  // The first at or after `time`.
  [[nodiscard]] Point point_of(Time time) const {
    return time / rules_.clock + (time % rules_.clock > 0 ? 1 : 0);
  }
  [[nodiscard]] Time time_of(Point point) const {
    Time time = 0;
    return __builtin_mul_overflow(point, rules_.clock, &time) ? model::kForever : time;
  }

  void begin(const Input& input) {
    Time first = model::kForever;
    for (const model::EventBatch& batch : input.batches) {
      if (batch.size() > 0) first = std::min(first, batch.times.front());
    }
    if (first == model::kForever) return;
    has_begun_ = true;
    last_arrival_ = point_of(first);
    passed_ = last_arrival_ - 1;
    for (Component& component : components_) component.evaluator().begin(last_arrival_);
  }

  void take_arrivals(const Input& input) {
    const Arrival* before = nullptr;
    Time end_of_point = model::kDawn;
    for (const Arrival& arrival : input.arrivals) {
      const model::EventBatch& batch = input.batches[arrival.stream];
      if (batch.times[arrival.row] > end_of_point) {
        last_arrival_ = std::max(point_of(batch.times[arrival.row]), passed_ + 1);
        end_of_point = time_of(last_arrival_);
        evaluate_until(last_arrival_ - 1);
      }
      const bool is_same_event =
          before != nullptr && before->stream == arrival.stream && before->row == arrival.row;
      for (Component& component : components_) component.take(input, arrival, last_arrival_, is_same_event);
      for (const std::size_t link : links_of_source_[arrival.source]) {
        Message message{link, {}, batch.columns.back()[arrival.row].as_boolean()};
        for (std::size_t column = 1; column + 1 < batch.columns.size(); ++column)
          message.row.push_back(batch.columns[column][arrival.row]);
        mail_.add(later(last_arrival_, links_[link].import->delay), std::move(message));
      }
      before = &arrival;
    }
  }

  void evaluate_until(Point last) {
    constexpr std::uint64_t kPointsPerAccount = 64;
    last = std::min(last, model::kForever / rules_.clock - 1);
    while ((now_ = next_point()) <= last) {
      if (std::exchange(must_repeat_, false)) repeat_beliefs();
      for (Component& component : components_) component.publish_if_due(now_, publish_);
      for (Component& component : components_) {
        mail_.take_until(now_, [this](const Message& message) {
          links_[message.link].reader->receive(*links_[message.link].import, message.row.data(),
                                               message.holds, now_);
        });
        if (component.next_point() <= now_) component.evaluate(now_, publish_);
      }
      report();
      if (++points_ % kPointsPerAccount == 0) settle_account();
    }
    passed_ = std::max(passed_, last);
  }

  [[nodiscard]] Point next_point() const {
    Point next = mail_.next();
    for (const Component& component : components_) next = std::min(next, component.next_point());
    return next;
  }

  // After a restart, a context that has been edited knows nothing of them.
  void repeat_beliefs() {
    for (Component& component : components_) {
      component.publish_again([this](Belief belief, std::span<const Value> row, bool holds) {
        for (const std::size_t output : listeners_[belief.first][belief.second].outputs) {
          if (!rules_.outputs[output].is_shown) changes_.add(output, row, holds);
        }
      });
    }
    report();
  }

  void publish(Belief belief, std::span<const Value> row, bool holds) {
    const Listeners& listeners = listeners_[belief.first][belief.second];
    for (const std::size_t output : listeners.outputs) changes_.add(output, row, holds);
    for (const std::size_t link : listeners.links)
      mail_.add(later(now_, links_[link].import->delay), {link, {row.begin(), row.end()}, holds});
  }

  void report() { changes_.report(time_of(now_), output_, terms_); }

  void settle_account() {
    std::size_t bytes = 2 * mail_.memory();
    for (const Component& component : components_) bytes += component.memory();
    account_.refund(account_.used());
    account_.charge(bytes);
  }

  const patterns::Rules& rules_;
  const model::TermTable& terms_;
  Output output_;
  model::Account account_;
  std::int64_t reach_;
  std::deque<Component> components_;  // each after those that it reads in no time
  std::vector<Link> links_;
  std::vector<std::vector<std::size_t>> links_of_source_;
  std::vector<std::vector<Listeners>> listeners_;  // by context and predicate
  Component::Publish publish_;

  bool has_begun_ = false;
  bool must_repeat_ = false;
  Point passed_ = 0;  // the last point that is done
  Point last_arrival_ = 0;
  Point now_ = 0;
  std::uint64_t points_ = 0;
  Calendar<Message> mail_;
  Changes changes_;
};

}  // namespace

std::unique_ptr<Reasoner> make_rule_system(const Surroundings& surroundings,
                                           const patterns::Reasoner& statement, Output output) {
  return std::make_unique<RuleSystem>(surroundings, statement, std::move(output));
}

}  // namespace semcep::reasoning
