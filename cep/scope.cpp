#include "cep/scope.h"

#include <algorithm>

#include "sparql/accumulator.h"

namespace semcep::cep {
namespace {

using model::Value;
using patterns::Reference;
using sparql::Expression;
using sparql::Slots;

Value attribute_of(const Node* node, const Reference::Origin& origin) {
  return node != nullptr && origin.attribute ? node->attribute(*origin.attribute) : Value();
}

Value count_of(const Node& last) {
  std::int64_t count = 0;
  for (const Node* node = &last; node != nullptr; node = latest_of(previous_stretch(node), last.step)) {
    count += node->length - node->opener->length + 1;
  }
  return Value::integer(count);
}

const Node* first_of(const Node& last) {
  const Node* first = last.opener;
  while (const Node* earlier = latest_of(first->parent.get(), last.step)) first = earlier->opener;
  return first;
}

sparql::Aggregate set_function(Reference::Kind kind) {
  switch (kind) {
    case Reference::Kind::kSum: return sparql::Aggregate::kSum;
    case Reference::Kind::kAvg: return sparql::Aggregate::kAvg;
    case Reference::Kind::kMin: return sparql::Aggregate::kMin;
    case Reference::Kind::kMax: return sparql::Aggregate::kMax;
    default: return sparql::Aggregate::kCount;
  }
}

}  // namespace

Scope::Scope(const patterns::ComplexEvent& event, std::size_t width, model::TermTable& terms,
             Resolver resolver)
    : event_(event), terms_(terms), resolver_(std::move(resolver)), row_(width) {
  for (const Reference& reference : event.references) parameters_.push_back(reference.slot);
  std::ranges::sort(parameters_);
}

const Reference* Scope::reference_at(sparql::Slot slot) const {
  const auto found = std::ranges::find(event_.references, slot, &Reference::slot);
  return found == event_.references.end() ? nullptr : &*found;
}

References Scope::references_among(const Slots& slots) const {
  References references;
  for (const sparql::Slot slot : sparql::common(slots, parameters_)) {
    if (const Reference* reference = reference_at(slot); !reference->origins.empty())
      references.push_back(reference);
  }
  return references;
}

Formula Scope::compile(Expression expression, std::size_t step) {
  const Slots slots = sparql::mentioned(expression);
  std::vector<Formula::Exists> exists;
  extract_exists(expression, step, exists);
  const bool is_plain = expression.op == Expression::Op::kVariable && exists.empty();
  Formula formula{.code = sparql::CompiledExpression(expression, terms_),
                  .plain = is_plain ? expression.slot : sparql::kNoSlot,
                  .references = references_among(slots),
                  .variables = sparql::without(slots, parameters_),
                  .exists = std::move(exists)};
  for (const Reference* reference : formula.references) {
    const Reference::Origin& origin = reference->origins.front();
    const bool is_attribute = reference->kind == Reference::Kind::kAttribute && origin.attribute;
    if (reference->origins.size() == 1 && (is_attribute || reference->kind == Reference::Kind::kTime)) {
      formula.plain_references.push_back(
          {reference->slot, origin.step, is_attribute ? origin.attribute : std::nullopt});
    } else {
      formula.other_references.push_back(reference);
    }
  }
  return formula;
}

void Scope::extract_exists(Expression& expression, std::size_t step, std::vector<Formula::Exists>& found) {
  for (Expression& argument : expression.arguments) extract_exists(argument, step, found);
  if (expression.op != Expression::Op::kExists) return;
  Formula::Exists exists{static_cast<sparql::Slot>(row_.size()),
                         question(step, expression.pattern.front(), {})};
  exists.question.variables = sparql::without(sparql::mentioned(expression), parameters_);
  row_.emplace_back();
  expression = sparql::make_variable(exists.slot);
  found.push_back(std::move(exists));
}

Question Scope::question(std::size_t step, const sparql::Pattern& body, const Slots& outputs) {
  has_questions_ = true;
  const Slots parameters = sparql::common(sparql::mentioned(body), parameters_);
  return {.step = step,
          .pattern = body,
          .references = references_among(parameters),
          .parameters = parameters,
          .outputs = outputs};
}

void Scope::load(const Formula& formula, const Node& repetition, const Node& path) {
  for (const sparql::Slot slot : formula.variables) row_[slot] = {};
  for (const Formula::Exists& exists : formula.exists)
    exists.question.event = latest_of(&repetition, exists.question.step)->event.get();
  for (const PlainReference& reference : formula.plain_references)
    row_[reference.slot] =
        reference.of(latest_of(reference.step == repetition.step ? &repetition : &path, reference.step));
  for (const Reference* reference : formula.other_references) {
    const bool is_own = &repetition != &path &&
                        std::ranges::count(reference->origins, repetition.step, &Reference::Origin::step) > 0;
    row_[reference->slot] = read(*reference, is_own ? repetition : path);
  }
}

void Scope::settle_exists(const Formula& formula) {
  for (const Formula::Exists& exists : formula.exists)
    row_[exists.slot] = Value::boolean(!ask(exists.question)->empty());
}

model::SharedTable Scope::answer(const Question& question, const Node& path) {
  question.event = path.event.get();
  for (const Reference* reference : question.references) row_[reference->slot] = read(*reference, path);
  return ask(question);
}

model::SharedTable Scope::ask(const Question& question) {
  Slots inputs = question.parameters;
  for (const sparql::Slot slot : question.variables) {
    if (row_[slot].is_bound()) inputs.push_back(slot);
  }
  const auto [known, is_new] = question.lookups.try_emplace(inputs);
  if (is_new) known->second = {question.pattern, row_.size(), inputs, question.outputs};
  std::vector<Value> key;
  for (const sparql::Slot slot : inputs) key.push_back(row_[slot]);
  return resolver_(known->second, key,
                   {question.event->stream, question.event->number, question.event->attributes});
}

Value Scope::read(const Reference& reference, const Node& path) {
  for (const Reference::Origin& origin : reference.origins) {
    const Node* last = latest_of(&path, origin.step);
    if (last == nullptr) continue;
    switch (reference.kind) {
      case Reference::Kind::kAttribute: return attribute_of(last, origin);
      case Reference::Kind::kTime: return Value::date_time(last->event->time);
      case Reference::Kind::kPrevious:
        return attribute_of(latest_of(last->parent.get(), origin.step), origin);
      case Reference::Kind::kHasPrevious:
        return Value::boolean(latest_of(last->parent.get(), origin.step) != nullptr);
      case Reference::Kind::kFirst: return attribute_of(first_of(*last), origin);
      default:
        const bool counts_events = reference.kind == Reference::Kind::kCount && !origin.attribute;
        return counts_events ? count_of(*last) : aggregate(reference.kind, origin, *last);
    }
  }
  return reference.kind == Reference::Kind::kCount ? Value::integer(0) : Value();
}

Value Scope::aggregate(Reference::Kind kind, const Reference::Origin& origin, const Node& last) {
  sparql::Accumulator accumulator(set_function(kind), terms_);
  list_nodes(last, origin.step, repetitions_);
  for (const Node* node : repetitions_) accumulator.add(attribute_of(node, origin));
  return accumulator.result();
}

}  // namespace semcep::cep
