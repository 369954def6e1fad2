#include "reasoning/queries/builder.h"

#include <algorithm>

#include <fmt/format.h>

#include "reasoning/dataflow/grouping.h"
#include "reasoning/dataflow/reevaluation.h"
#include "sparql/printer.h"

namespace semcep::reasoning {
namespace {

using sparql::common;
using sparql::contains;
using sparql::Expression;
using sparql::Function;
using sparql::Pattern;
using sparql::united;

bool is_variable(const Expression& expression) { return expression.op == Expression::Op::kVariable; }

}  // namespace

Slots as_slots(std::vector<Slot> slots) {
  std::ranges::sort(slots);
  slots.erase(std::ranges::unique(slots).begin(), slots.end());
  return slots;
}

bool reads_time(Pattern pattern) {
  bool found = false;
  sparql::walk(pattern, {.expression = [&](const Expression& node) {
                 found |= node.op == Expression::Op::kCall && node.function == Function::kNow;
               }});
  return found;
}

std::optional<JoinSpec::Pair> equated_columns(const Expression& condition, const Relation& left,
                                              const Relation& right) {
  if (condition.op != Expression::Op::kCall ||
      (condition.function != Function::kEqual && condition.function != Function::kSameTerm) ||
      !std::ranges::all_of(condition.arguments, is_variable))
    return std::nullopt;
  Slot first = condition.arguments[0].slot;
  Slot second = condition.arguments[1].slot;
  if (!contains(left.certain, first)) std::swap(first, second);
  if (!contains(left.certain, first) || !contains(right.certain, second)) return std::nullopt;
  return JoinSpec::Pair{left.column_of(first), right.column_of(second)};
}

Slots Relation::slots() const { return as_slots(columns); }

std::size_t Relation::column_of(Slot slot) const {
  return std::ranges::find(columns, slot) - columns.begin();
}

Cell Relation::cell_of(const sparql::Node& node) const {
  return has(node.slot) ? Cell{column_of(node.slot)} : Cell{.constant = node.constant};
}

Slot Builder::new_slot(std::string name) {
  using Role = sparql::Variable::Role;
  const Role role = name.empty() ? Role::kHidden : Role::kParameter;
  variables_.push_back({std::move(name), role});
  return static_cast<Slot>(variables_.size() - 1);
}

std::string Builder::text_of(const Pattern& pattern) const {
  return sparql::to_sparql(pattern, {terms(), sparql::written_names(variables_), &prologue_});
}

std::string Builder::text_of(const Expression& expression) const {
  return sparql::to_sparql(expression, {terms(), sparql::written_names(variables_), &prologue_});
}

std::string Builder::text_of(const std::vector<Slot>& slots) const {
  std::vector<std::string> names(slots.size());
  std::ranges::transform(slots, names.begin(), sparql::written_names(variables_));
  return fmt::format("{}", fmt::join(names, " "));
}

Relation Builder::described(Relation relation, OutlineStep step) {
  std::erase(step.inputs, kNoStep);
  relation.step = dataflow_.outline.size();
  dataflow_.outlined.push_back(relation.changes);
  dataflow_.outline.push_back(std::move(step));
  return relation;
}

Relation Builder::add(std::unique_ptr<Operator> made, Relation relation) {
  relation.changes = &made->out;
  relation.certain = common(relation.certain, relation.slots());
  dataflow_.operators.push_back(std::move(made));
  return relation;
}

sparql::CompiledExpression Builder::compiled(Expression expression, const std::vector<Slot>& columns) const {
  sparql::walk(expression, {.expression = [&](Expression& node) {
                 if (!is_variable(node)) return;
                 node.slot = std::ranges::find(columns, node.slot) - columns.begin();
                 if (node.slot == columns.size()) node = sparql::make_constant({});
               }});
  return {expression, terms()};
}

Relation Builder::unit() { return add(make_unit(account_), {}); }

Relation Builder::clock(Slot slot) {
  dataflow_.reads_time = true;
  return described(add(make_clock(account_), {.columns = {slot}, .certain = {slot}}),
                   {"clock", text_of(std::vector{slot}), {}, "NOW() changes every row that reads it"});
}

Relation Builder::source(const Delta& changes, const std::vector<std::string>& names) {
  Relation relation{.changes = &changes, .is_in_order = true};
  for (const std::string& name : names) relation.columns.push_back(new_slot(name));
  return relation;
}

Relation Builder::rewrite(const Relation& input, std::vector<Slot> columns, std::vector<Rewriting> ways) {
  auto made = make_rewrite(*input.changes, columns.size(), std::move(ways), account_);
  return add(std::move(made), {nullptr, std::move(columns), input.certain, input.is_in_order, input.step});
}

Relation Builder::project(const Relation& input, const std::vector<Slot>& columns) {
  if (input.columns == columns) return input;
  Rewriting way;
  for (const Slot slot : columns) way.output.push_back(input.cell_of({slot}));
  return rewrite(input, columns, {way});
}

Relation Builder::narrow(const Relation& input, const Slots& needed) {
  std::vector<Slot> kept = input.columns;
  std::erase_if(kept, [&](Slot slot) { return !contains(needed, slot); });
  return project(input, kept);
}

Relation Builder::filter(const Relation& input, const Expression& condition) {
  return described(add(make_filter(*input.changes, compiled(condition, input.columns), account_), input),
                   {"filter", text_of(condition), {input.step}});
}

Relation Builder::extend(const Relation& input, Slot slot, const Expression& expression) {
  Relation result = input;
  std::ranges::replace(result.columns, slot, input.has(slot) ? new_slot() : slot);
  result.columns.push_back(slot);
  result.certain = sparql::without(result.certain, {slot});
  if (is_variable(expression) && contains(input.certain, expression.slot))
    result.certain = united(result.certain, {slot});
  return described(add(make_extend(*input.changes, compiled(expression, input.columns), account_), result),
                   {"bind", text_of(expression) + " AS " + text_of(std::vector{slot}), {input.step}});
}

Relation Builder::extend(const Relation& input, Slot slot,
                         std::function<model::Value(const model::Value*)> compute) {
  Relation result = input;
  result.columns.push_back(slot);
  return add(make_extend(*input.changes, std::move(compute), account_), result);
}

Relation Builder::unite(const std::vector<Relation>& inputs, const Slots& needed) {
  if (inputs.size() == 1) return narrow(inputs.front(), needed);
  Slots columns;
  OutlineStep step{"union"};
  for (const Relation& input : inputs) {
    columns = united(columns, common(input.slots(), needed));
    step.inputs.push_back(input.step);
  }
  Relation result = project(inputs.front(), columns);
  for (const Relation& input : std::span(inputs).subspan(1)) {
    const Relation next = project(input, columns);
    result = add(make_union(*result.changes, *next.changes, account_),
                 {nullptr, columns, common(result.certain, next.certain)});
  }
  return described(result, step);
}

Relation Builder::distinct(const Relation& input) {
  return add(make_distinct(*input.changes, account_),
             {nullptr, input.columns, input.certain, false, input.step});
}

Relation Builder::pair_up(const Relation& left, const Relation& right, JoinSpec spec,
                          const Expressions& conditions, const Slots& needed, std::string action) {
  const Slots shared = common(left.slots(), right.slots());
  for (const Slot slot : shared) {
    const bool is_key = contains(left.certain, slot) && contains(right.certain, slot);
    (is_key ? spec.keys : spec.loose).push_back({left.column_of(slot), right.column_of(slot)});
  }
  std::string detail = shared.empty() ? "" : "on " + text_of(shared);
  for (const Expression& condition : conditions) {
    const std::optional<JoinSpec::Pair> pair = equated_columns(condition, left, right);
    if (pair) spec.equal.push_back(*pair);
    if (pair || spec.kind != JoinSpec::Kind::kInner)
      detail += (detail.empty() ? "on " : ", ") + text_of(condition);
  }

  std::vector<Slot> both = left.columns;
  both.insert(both.end(), right.columns.begin(), right.columns.end());
  if (spec.kind != JoinSpec::Kind::kInner && !conditions.empty()) {
    spec.condition = compiled(
        conditions.size() == 1 ? conditions.front() : sparql::make_call(Function::kAnd, conditions), both);
  }
  Relation result{
      .columns = common(as_slots(both), needed),
      .certain = spec.kind == JoinSpec::Kind::kInner ? united(left.certain, right.certain) : left.certain};
  for (const Slot slot : result.columns) spec.output.push_back(std::ranges::find(both, slot) - both.begin());
  if (spec.keys.empty() && spec.equal.empty())
    detail += detail.empty() ? "of all pairs" : ", trying all pairs";
  return described(add(make_join(*left.changes, *right.changes, std::move(spec), terms(), account_), result),
                   {std::move(action), detail, {left.step, right.step}});
}

Relation Builder::join(const Relation& left, const Relation& right, const Expressions& conditions,
                       const Slots& needed) {
  return pair_up(narrow(left, united(needed, right.slots())), narrow(right, united(needed, left.slots())), {},
                 conditions, needed, "join");
}

Relation Builder::optional(const Relation& left, const Relation& right, const Expressions& conditions,
                           const Slots& needed) {
  const Slots read = united(needed, sparql::mentioned(sparql::make_filter({}, conditions)));
  return pair_up(narrow(left, united(read, right.slots())), narrow(right, united(read, left.slots())),
                 {JoinSpec::Kind::kOptional}, conditions, needed, "optional");
}

Relation Builder::exists(const Relation& left, const Relation& right, const Expressions& conditions,
                         Slot flag) {
  const Slots read = united(left.slots(), sparql::mentioned(sparql::make_filter({}, conditions)));
  Relation result =
      pair_up(left, narrow(right, read), {JoinSpec::Kind::kFlag}, conditions, left.slots(), "exists");
  dataflow_.outline.back().detail += " AS " + text_of(std::vector{flag});
  result.columns.push_back(flag);
  return result;
}

Relation Builder::minus(const Relation& left, const Relation& right) {
  Relation flagged =
      pair_up(left, narrow(right, left.slots()), {.kind = JoinSpec::Kind::kFlag, .needs_overlap = true}, {},
              left.slots(), "minus");
  Rewriting way{.same = {{{flagged.columns.size()}, {.constant = model::Value::boolean(false)}}}};
  for (std::size_t column = 0; column < flagged.columns.size(); ++column) way.output.push_back({column});
  return rewrite(flagged, flagged.columns, {way});
}

Relation Builder::group(const Relation& input, const std::vector<Slot>& keys,
                        const std::vector<Aggregation>& aggregates) {
  Slots read = as_slots(keys);
  for (const Aggregation& aggregate : aggregates) read = united(read, as_slots(aggregate.arguments));
  const Relation rows = sparql::without(read, input.slots()).empty() ? input : project(input, read);
  Relation result{.columns = keys, .certain = common(input.certain, as_slots(keys))};
  std::vector<std::unique_ptr<Tally>> tallies;
  std::vector<std::string> texts;
  for (const auto& [written, arguments, slot] : aggregates) {
    TallySpec spec{written.aggregate, written.distinct, {}, written.arguments.empty(), written.constant};
    for (const Slot argument : arguments) spec.columns.push_back(rows.column_of(argument));
    tallies.push_back(make_tally(spec, rows.is_in_order, terms()));
    result.columns.push_back(slot);
    texts.push_back(text_of(written) + " AS " + text_of(std::vector{slot}));
  }
  if (!keys.empty()) texts.push_back("by " + text_of(keys));
  std::vector<std::size_t> columns(keys.size());
  std::ranges::transform(keys, columns.begin(), [&](Slot slot) { return rows.column_of(slot); });
  return described(
      add(make_grouping(*rows.changes, std::move(columns), std::move(tallies), account_), result),
      {"group", fmt::format("{}", fmt::join(texts, ", ")), {input.step}});
}

Relation Builder::cut(const Relation& input, RowOrder order, Cut cut) {
  OutlineStep step{"cut", cut.distinct ? "DISTINCT " : "", {input.step}};
  step.detail += fmt::format("OFFSET {}", cut.offset);
  if (cut.limit) {
    step.detail += fmt::format(" LIMIT {}", *cut.limit);
  } else {
    step.fallback = "without a LIMIT, all sorted rows are gone through";
  }
  return described(
      add(make_cut(*input.changes, std::move(order), cut, account_), {nullptr, input.columns, input.certain}),
      step);
}

Question Builder::question_for(const Relation& input, const Pattern& pattern, const Slots& needed,
                               Relation& result) const {
  Question question{
      .pattern = pattern,
      .width = variables_.size(),
      .key_slots = common(input.slots(), sparql::mentioned(pattern)),
      .result_slots = sparql::without(common(sparql::in_scope(pattern), needed), input.certain)};
  result = {.columns = sparql::without(common(input.slots(), needed), question.result_slots),
            .certain = united(input.certain, sparql::always_bound(pattern))};
  for (const Slot slot : question.key_slots) question.key_columns.push_back(input.column_of(slot));
  for (const Slot slot : result.columns) question.kept_columns.push_back(input.column_of(slot));
  result.columns.insert(result.columns.end(), question.result_slots.begin(), question.result_slots.end());
  return question;
}

Relation Builder::look_up(const Relation& input, const Pattern& question, const Slots& needed) {
  dataflow_.reads_knowledge = true;
  Relation result;
  Question asked = question_for(input, question, needed, result);
  result.is_in_order = input.is_in_order;
  std::string detail = text_of(question.op == Pattern::Op::kJoin ? question.children.back() : question);
  detail += asked.key_slots.empty() ? " once" : " for each " + text_of(asked.key_slots);
  return described(add(make_lookup(*input.changes, std::move(asked), source_, account_), result),
                   {"look up", detail, {input.step}});
}

Relation Builder::reevaluate(const Relation& input, const Pattern& question, const Slots& needed,
                             const std::map<std::size_t, Relation>& graphs, std::string reason) {
  dataflow_.reads_knowledge = true;
  dataflow_.reads_time |= reads_time(question);
  OutlineStep step{"evaluate",
                   text_of(question.op == Pattern::Op::kJoin ? question.children.back() : question),
                   {input.step},
                   std::move(reason)};
  std::map<std::size_t, const Delta*> triples;
  for (const auto& [number, graph] : graphs) {
    triples[number] = graph.changes;
    step.inputs.push_back(graph.step);
  }
  Relation result;
  Question asked = question_for(input, question, needed, result);
  auto made =
      make_reevaluation(*input.changes, triples, std::move(asked), reads_time(question), source_, account_);
  return described(add(std::move(made), result), std::move(step));
}

}  // namespace semcep::reasoning
