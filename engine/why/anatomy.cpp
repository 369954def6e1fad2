#include "engine/why/anatomy.h"

#include <algorithm>

#include "engine/json_text.h"
#include "engine/why/choice.h"
#include "engine/why/facts.h"
#include "engine/why/variants.h"

namespace semcep::engine::why {
namespace {

using model::Value;
using patterns::ComplexEvent;
using sparql::Slot;

using Members = std::vector<std::pair<std::size_t, std::vector<Value>>>;  // steps and attributes

Members members_of(const Match& match) {
  Members members;
  members.reserve(match.events.size());
  for (const Match::Member& member : match.events)
    members.emplace_back(member.step, std::vector(member.attributes.begin(), member.attributes.end()));
  return members;
}

std::vector<sparql::Expression> variables(const std::vector<Slot>& slots) {
  std::vector<sparql::Expression> expressions(slots.size());
  std::ranges::transform(slots, expressions.begin(), [](Slot slot) { return sparql::make_variable(slot); });
  return expressions;
}

class Dissection {
 public:
  Dissection(const Sought& sought, Runner& runner)
      : sought_(sought),
        runner_(runner),
        program_(runner.job.program),
        written_(program_.complex_events[program_.producers[sought.statement].index]),
        variant_(written_),
        solution_(written_.variables.size()) {
    if (sought.is_whole_history) return;
    variant_.consume = false;
    variant_.suppress.reset();
    for (std::size_t step = 0; step < written_.steps.size(); ++step) {
      if (!written_.steps[step].negated) confine(variant_, step, sought.start, sought.time);
    }
  }

  bool find_events() {
    const std::vector<Slot>& apart = written_.for_each;
    const auto look = [&](std::size_t, const Match& match) {
      if (!members_.empty() || !has_times(match)) return;
      if (!sought_.is_it({match.time, match.start, match.shown.subspan(apart.size())})) return;
      members_ = members_of(match);
      bind(apart, match);
    };
    runner_.run({variant_}, true, look, variables(apart), /*keeps_columns=*/true);
    return !members_.empty();
  }

  // The engine knows which solutions are left after the joins, the NOTs and HAVING, and FOR EACH shows them.
  void find_solution() {
    ComplexEvent variant = variant_;
    variant.consume = false;
    variant.suppress.reset();
    for (const auto& [step, attributes] : members_) {
      const patterns::Step& written = written_.steps[step];
      for (const Slot slot : written.repeated ? written.same : sparql::in_scope(written.block.body)) {
        if (written_.variables[slot].role == sparql::Variable::Role::kNamed &&
            std::ranges::count(variant.for_each, slot) == 0)
          variant.for_each.push_back(slot);
      }
    }
    const std::vector<Slot> slots = variant.for_each;
    bool is_found = slots.size() == written_.for_each.size();
    if (is_found) return;
    const auto look = [&](std::size_t, const Match& match) {
      if (is_found || !has_times(match) || members_of(match) != members_) return;
      for (std::size_t at = 0; at < written_.for_each.size(); ++at) {
        if (match.shown[at] != solution_[slots[at]]) return;
      }
      is_found = true;
      bind(slots, match);
    };
    runner_.run({std::move(variant)}, true, look, variables(slots));
  }

  Anatomy report() {
    Anatomy anatomy{members_.size()};
    Sample latest;
    std::vector<std::pair<model::Time, std::size_t>> order;
    for (const auto& [step, attributes] : members_) {
      latest[step] = {written_.steps[step].source.stream, attributes};
      order.emplace_back(time_of(latest[step]), order.size());
    }
    std::ranges::sort(order);
    order.resize(std::min(order.size(), Anatomy::kMostMembers));
    for (const auto& [time, member] : order) {
      const auto& [step, attributes] = members_[member];
      Sample sample = latest;
      sample[step] = whole({written_.steps[step].source.stream, attributes});
      anatomy.members.push_back(report_on(step, time, sample));
    }
    for (const patterns::Step& step : written_.steps) {
      if (step.negated) anatomy.absences.push_back({step.alias, source_of(step)});
    }
    return anatomy;
  }

 private:
  [[nodiscard]] bool has_times(const Match& match) const {
    return match.start == sought_.start && match.time == sought_.time;
  }

  void bind(const std::vector<Slot>& slots, const Match& match) {
    runner_.keep_values();
    for (std::size_t at = 0; at < slots.size(); ++at) solution_[slots[at]] = match.shown[at];
  }

  // kDawn where the stream has no attribute for it.
  [[nodiscard]] model::Time time_of(const Event& event) const {
    const std::optional<std::size_t> attribute = program_.streams[event.stream].schema.time_attribute;
    return attribute ? event.attributes[*attribute].as_time() : model::kDawn;
  }

  [[nodiscard]] std::string source_of(const patterns::Step& step) const {
    return source_name(program_, step.source);
  }

  // A step over several streams has only the attributes that they share, and not the event's graph.
  Event whole(Event shared) {
    const patterns::Stream& stream = program_.streams[shared.stream];
    if (stream.members.empty()) return shared;
    if (candidates_.empty()) list_candidates(stream);
    const auto is_it = [&](const Event& event) {
      return event.seen_from(shared.stream, program_) == shared.attributes;
    };
    const auto found = std::ranges::find_if(candidates_, is_it);
    return found == candidates_.end() ? shared : *found;
  }

  void list_candidates(const patterns::Stream& stream) {
    std::vector<ComplexEvent> variants;
    for (const patterns::Stream::Member& member : stream.members)
      confine(variants.emplace_back(every_event_of(member.stream)), 0, sought_.start, sought_.time);
    runner_.run(std::move(variants), false, [&](std::size_t variant, const Match& match) {
      runner_.keep_values();
      candidates_.push_back({stream.members[variant].stream, members_of(match).front().second});
    });
  }

  void add_filters(const ComplexEvent& statement, std::size_t step, Anatomy::Member& member) const {
    const Printer print{program_, runner_.job.terms, statement.variables};
    for (const sparql::Expression& filter : statement.steps[step].block.filters)
      member.filters.push_back(print(filter));
  }

  Anatomy::Member report_on(std::size_t step, model::Time time, const Sample& sample) {
    const Event& event = sample.at(step);
    Anatomy::Member member{written_.steps[step].alias, source_of(written_.steps[step]),
                           describe({event, time}, runner_.job)};
    if (time == model::kDawn) member.event.time.clear();
    const auto add = [&](const ComplexEvent& statement, std::size_t at, const Sample& events,
                         const std::vector<Value>& solution) {
      add_filters(statement, at, member);
      if (!program_.streams[event.stream].members.empty()) return;
      for (Fact& fact : facts_in_match(statement, at, events, solution, runner_)) {
        if (std::ranges::count(member.facts, fact.triple, &Fact::triple) == 0)
          member.facts.push_back(std::move(fact));
      }
    };
    add(written_, step, sample, solution_);
    for (auto source = written_.steps[step].source.logical_event; source;) {
      const patterns::LogicalEvent& logical = program_.logical_events[*source];
      add({.variables = logical.variables, .references = logical.references, .steps = {logical.step}}, 0,
          {{0, event}}, {});
      source = logical.step.source.logical_event;
    }
    return member;
  }

  const Sought& sought_;
  Runner& runner_;
  const patterns::Program& program_;
  const ComplexEvent written_;
  ComplexEvent variant_;
  Members members_;
  std::vector<Value> solution_;  // by slot
  std::vector<Event> candidates_;
};

Json json_of(const Fact& fact) {
  return Json::object({{"triple", fact.triple},
                       {"origin", fact.origin},
                       {"axiom", Json::or_null(fact.axiom)},
                       {"premises", Json::array(fact.premises, json_of)}});
}

}  // namespace

std::optional<Anatomy> anatomy_of(const Sought& sought, Runner& runner) {
  if (runner.job.program.producers[sought.statement].kind == patterns::Producer::Kind::kReasoner)
    return anatomy_of_row(sought, runner);
  Dissection dissection(sought, runner);
  if (!dissection.find_events()) return std::nullopt;
  dissection.find_solution();
  return dissection.report();
}

std::string as_json(const Anatomy& anatomy, std::string_view match) {
  const auto event = [](const Anatomy::Member& member) {
    return Json::object({{"alias", member.alias},
                         {"source", member.source},
                         {"stream", member.event.stream},
                         {"time", Json::or_null(member.event.time)},
                         {"attributes", Json::map(member.event.attributes)},
                         {"facts", Json::array(member.facts, json_of)},
                         {"filters", Json::array(member.filters)}});
  };
  const auto absence = [](const Anatomy::Absence& step) {
    return Json::object({{"alias", step.alias}, {"source", step.source}});
  };
  const auto window = [](const Anatomy::Window& each) {
    return Json::object({{"alias", each.alias},
                         {"source", each.source},
                         {"text", each.text},
                         {"event_count", each.event_count}});
  };
  return Json::object({{"match", Json::raw(match)},
                       {"event_count", anatomy.event_count},
                       {"events", Json::array(anatomy.members, event)},
                       {"absent", Json::array(anatomy.absences, absence)},
                       {"windows", Json::array(anatomy.windows, window)}})
      .text;
}

}  // namespace semcep::engine::why
