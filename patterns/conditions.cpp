#include "patterns/conditions.h"

#include <algorithm>
#include <map>

#include "patterns/automaton.h"

namespace semcep::patterns {
namespace {

using sparql::Expression;
using sparql::Pattern;
using sparql::Slots;

// The references that the event at hand fills, in the block of `step`.
std::vector<Condition::Input> own_inputs(const std::vector<Reference>& references, std::size_t step,
                                         const model::Schema& schema) {
  std::vector<Condition::Input> inputs;
  for (const Reference& reference : references) {
    const auto origin = std::ranges::find(reference.origins, step, &Reference::Origin::step);
    if (origin == reference.origins.end()) continue;
    if (reference.kind == Reference::Kind::kTime) {
      inputs.push_back({reference.slot, schema.time_attribute});
    } else if (reference.kind == Reference::Kind::kAttribute && origin->attribute) {
      inputs.push_back({reference.slot, origin->attribute});
    }
  }
  return inputs;
}

Slots slots_of(const auto& list) {
  Slots slots;
  for (const auto& each : list) slots = sparql::united(slots, {each.slot});
  return slots;
}

// The slots that a chain of these triples links to one of `reached`. A chain ends where it would turn back
// from an object, as from an industry to all its companies, since that may be a large part of the knowledge.
Slots linked(Slots reached, const std::vector<sparql::TriplePattern*>& triples) {
  Slots as_objects;
  for (std::size_t before = 0; before != reached.size();) {
    before = reached.size();
    for (const sparql::TriplePattern* triple : triples) {
      const Slots slots = sparql::mentioned(*triple);
      if (sparql::contains(reached, triple->subject.slot)) {
        if (!sparql::contains(reached, triple->object.slot))
          as_objects = sparql::united(as_objects, {triple->object.slot});
        reached = sparql::united(reached, slots);
      } else if (sparql::contains(reached, triple->object.slot) &&
                 !sparql::contains(as_objects, triple->object.slot)) {
        reached = sparql::united(reached, slots);
      }
    }
  }
  return reached;
}

class Splitter {
 public:
  Splitter(const ComplexEvent& event, const Program& program)
      : event_(event),
        program_(program),
        enclosures_(enclosures_of(event)),
        parameters_(slots_of(event.references)) {
    result_.variables = event.variables;
    result_.steps.resize(event.steps.size());
  }

  Conditions split() && {
    for (std::size_t step = 0; step < event_.steps.size(); ++step) split_body(step);
    for (std::size_t step = 0; step < event_.steps.size(); ++step) split_filters(step);
    find_reported();
    for (std::size_t step = 0; step < event_.steps.size(); ++step) choose_outputs(step);
    return std::move(result_);
  }

 private:
  void split_body(std::size_t step) {
    const Step& written = event_.steps[step];
    StepConditions& split = result_.steps[step];
    split.own.source = written.source;
    split.own.inputs = own_inputs(event_.references, step, program_.streams[written.source.stream].schema);

    Pattern body = written.block.body;
    const Slots own = slots_of(split.own.inputs);
    const Slots foreign = sparql::without(sparql::common(sparql::mentioned(body), parameters_), own);
    const bool stands_alone = foreign.empty() || lift(step, body, own, foreign);
    binds_.push_back(sparql::without(sparql::in_scope(body), parameters_));
    split.certain = sparql::without(sparql::always_bound(body), parameters_);
    if (stands_alone) {
      split.own.body = std::move(body);
    } else {
      split.correlated = std::move(body);
    }
  }

  // Turns `?x :ticker a.symbol` in b's block into `?x :ticker ?hidden FILTER (sameTerm(?hidden, a.symbol))`,
  // so that the block depends on b alone and the runs can be indexed by `a.symbol`.
  bool lift(std::size_t step, Pattern& body, const Slots& own, const Slots& foreign) {
    Pattern lifted = body;
    const std::vector<sparql::TriplePattern*> triples = mandatory_triples(lifted);
    if (!sparql::without(foreign, linked(own, triples)).empty()) return false;

    Slots untied = foreign;
    for (const sparql::TriplePattern* triple : triples) {
      if (!may_be_empty(*triple)) untied = sparql::without(untied, sparql::mentioned(*triple));
    }
    if (!untied.empty()) return false;

    std::map<Slot, Slot> stand_ins;
    for (const Slot slot : foreign) stand_ins.emplace(slot, result_.variables.size() + stand_ins.size());
    for (sparql::TriplePattern* triple : triples) {
      for (sparql::Node* node : {&triple->subject, &triple->predicate, &triple->object}) {
        if (stand_ins.contains(node->slot)) node->slot = stand_ins.at(node->slot);
      }
    }
    if (!sparql::common(sparql::mentioned(lifted), foreign).empty()) return false;

    for (const auto& [slot, stand_in] : stand_ins) {
      sparql::Variable hidden = result_.variables[slot];
      hidden.role = sparql::Variable::Role::kHidden;
      result_.variables.push_back(hidden);
      const Expression same = sparql::make_call(
          sparql::Function::kSameTerm, {sparql::make_variable(stand_in), sparql::make_variable(slot)});
      result_.filters.push_back({step, same, {}});
    }
    body = std::move(lifted);
    return true;
  }

  void split_filters(std::size_t step) {
    // Under NEXT, and where an event goes to the first step that can take it, it shows if a part is tested
    // early.
    const bool waits_whole = event_.policy == Policy::kNext ||
                             std::ranges::count(event_.steps, event_.steps[step].alias, &Step::alias) > 1;
    for (const Expression& filter : event_.steps[step].block.filters) {
      for (Expression& operand : sparql::conjuncts(filter)) {
        auto awaited = awaited_by(step, waits_whole ? filter : operand);
        if (awaited.empty() && is_own(step, operand)) {
          result_.steps[step].own.filters.push_back(std::move(operand));
        } else {
          result_.filters.push_back({step, std::move(operand), std::move(awaited)});
        }
      }
    }
  }

  // The positive steps whose event gives the slot a value.
  [[nodiscard]] std::vector<std::size_t> providers_of(Slot slot) const {
    std::vector<std::size_t> steps;
    if (const auto found = std::ranges::find(event_.references, slot, &Reference::slot);
        found != event_.references.end()) {
      for (const Reference::Origin& origin : found->origins) steps.push_back(origin.step);
    }
    for (std::size_t step = 0; step < binds_.size(); ++step) {
      if (!event_.steps[step].negated && sparql::contains(binds_[step], slot)) steps.push_back(step);
    }
    return steps;
  }

  [[nodiscard]] std::vector<std::vector<std::size_t>> awaited_by(std::size_t step,
                                                                 const Expression& filter) const {
    std::vector<std::vector<std::size_t>> awaited;
    if (event_.steps[step].negated) return awaited;
    const auto is_concurrent = [&](std::size_t other) { return are_concurrent(enclosures_[step], other); };
    for (const Slot slot : sparql::mentioned(filter)) {
      std::vector<std::size_t> steps = providers_of(slot);
      std::erase_if(steps, [&](std::size_t other) { return other > step && !is_concurrent(other); });
      if (std::ranges::count(steps, step) == 0 && std::ranges::any_of(steps, is_concurrent)) {
        awaited.push_back(std::move(steps));
      }
    }
    return awaited;
  }

  [[nodiscard]] bool is_own(std::size_t step, const Expression& filter) const {
    const StepConditions& split = result_.steps[step];
    const Slots slots = sparql::mentioned(filter);
    const Slots variables = sparql::without(slots, parameters_);
    const Slots attributes = sparql::common(slots, parameters_);
    if (!sparql::without(attributes, slots_of(split.own.inputs)).empty()) return false;
    if (split.correlated && (!variables.empty() || sparql::has_exists(filter))) return false;
    const auto may_be_bound_elsewhere = [&](Slot variable) { return is_shared(step, variable); };
    if (std::ranges::any_of(sparql::without(variables, split.certain), may_be_bound_elsewhere)) return false;
    // `?staff > t.volume` would make the volume a part of the block's cache key.
    const bool widens_key = !sparql::without(attributes, sparql::mentioned(split.own.body)).empty();
    return variables.empty() || !widens_key || sparql::has_exists(filter);
  }

  // Two negated steps never meet, so they share nothing.
  [[nodiscard]] bool is_shared(std::size_t step, Slot variable) const {
    const Step& written = event_.steps[step];
    if (std::ranges::count(written.same, variable) > 0) return true;
    for (std::size_t other = 0; other < binds_.size(); ++other) {
      const bool meets = other != step && !(written.negated && event_.steps[other].negated);
      if (meets && sparql::contains(binds_[other], variable)) return true;
    }
    return false;
  }

  void find_reported() {
    Slots slots;
    const auto add = [&](const Slots& more) { slots = sparql::united(slots, more); };
    if (event_.having) add(sparql::mentioned(*event_.having));
    for (const Column& column : event_.columns)
      add(sparql::united(sparql::mentioned(column.expression), {column.variable}));
    for (const Slot slot : event_.for_each) add({slot});
    for (const Reference& reference : event_.references) add({reference.variable});
    if (event_.suppress) {
      for (const Expression& key : event_.suppress->by) add(sparql::mentioned(key));
    }
    result_.reported = sparql::without(slots, sparql::united(parameters_, {sparql::kNoSlot}));
  }

  void choose_outputs(std::size_t step) {
    const Step& written = event_.steps[step];
    Slots read = written.negated ? Slots{} : result_.reported;
    for (const JoinFilter& filter : result_.filters) {
      if (!written.negated || filter.step == step)
        read = sparql::united(read, sparql::mentioned(filter.expression));
    }
    StepConditions& split = result_.steps[step];
    for (const Slot variable : binds_[step]) {
      if (!sparql::contains(read, variable) && !is_shared(step, variable)) continue;
      split.outputs.push_back(variable);
      if (written.repeated && std::ranges::count(written.same, variable) == 0)
        split.fresh.push_back(variable);
    }
    split.certain = sparql::common(split.certain, split.outputs);
    if (split.correlated) return;
    split.own.outputs = split.outputs;
    std::ranges::copy_if(split.outputs, std::back_inserter(split.own.joined),
                         [&](Slot variable) { return is_joined(step, variable); });
  }

  [[nodiscard]] bool is_joined(std::size_t step, Slot variable) const {
    return is_shared(step, variable) || std::ranges::any_of(result_.filters, [&](const JoinFilter& filter) {
             const Slots variables = sparql::without(sparql::mentioned(filter.expression), parameters_);
             return sparql::contains(variables, variable) &&
                    !sparql::without(variables, binds_[step]).empty();
           });
  }

  const ComplexEvent& event_;
  const Program& program_;
  std::vector<std::vector<Enclosure>> enclosures_;
  Slots parameters_;
  std::vector<Slots> binds_;  // by step
  Conditions result_;
};

bool may_be_empty(const sparql::Path& path) {
  using Op = sparql::Path::Op;
  const auto is_so = [](const sparql::Path& part) { return may_be_empty(part); };
  if (path.op == Op::kLink || path.op == Op::kNegated) return false;
  if (path.op == Op::kZeroOrMore || path.op == Op::kZeroOrOne) return true;
  return path.op == Op::kSequence ? std::ranges::all_of(path.parts, is_so)
                                  : std::ranges::any_of(path.parts, is_so);
}

void collect_mandatory(Pattern& pattern, std::vector<sparql::TriplePattern*>& triples) {
  switch (pattern.op) {
    case Pattern::Op::kBgp:
      for (sparql::TriplePattern& triple : pattern.triples) triples.push_back(&triple);
      break;
    case Pattern::Op::kJoin:
      for (Pattern& child : pattern.children) collect_mandatory(child, triples);
      break;
    case Pattern::Op::kLeftJoin:
    case Pattern::Op::kFilter:
    case Pattern::Op::kMinus:
    case Pattern::Op::kExtend: collect_mandatory(pattern.children.front(), triples); break;
    default: break;
  }
}

}  // namespace

Condition condition_of(const LogicalEvent& event, const Program& program) {
  const Step& step = event.step;
  Condition condition{.source = step.source,
                      .inputs = own_inputs(event.references, 0, program.streams[step.source.stream].schema),
                      .body = step.block.body};
  for (const Expression& filter : step.block.filters) {
    for (Expression& operand : sparql::conjuncts(filter)) condition.filters.push_back(std::move(operand));
  }
  return condition;
}

Conditions conditions_of(const ComplexEvent& event, const Program& program) {
  return Splitter(event, program).split();
}

bool may_be_empty(const sparql::TriplePattern& triple) { return triple.path && may_be_empty(*triple.path); }

std::vector<sparql::TriplePattern*> mandatory_triples(Pattern& pattern) {
  std::vector<sparql::TriplePattern*> triples;
  collect_mandatory(pattern, triples);
  return triples;
}

}  // namespace semcep::patterns
