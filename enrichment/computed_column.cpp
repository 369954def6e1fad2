#include "enrichment/computed_column.h"

#include "model/attribute_kind.h"
#include "model/lexical.h"

namespace semcep::enrichment {
namespace {

using model::Kind;
using model::Value;

// Of the value in slot 0.
sparql::Expression conversion_to(Kind kind, model::TermTable& terms) {
  if (kind == Kind::kIri) return sparql::make_call(sparql::Function::kIri, {sparql::make_variable(0)});
  if (kind == Kind::kString) return sparql::make_call(sparql::Function::kStr, {sparql::make_variable(0)});
  sparql::Expression cast = sparql::make_call(sparql::Function::kCast, {sparql::make_variable(0)});
  cast.constant = terms.iri(model::inline_datatype(kind));
  return cast;
}

}  // namespace

ComputedColumn::ComputedColumn(const patterns::ComputedAttribute& computed, const model::Schema& schema,
                               model::TermTable& terms)
    : computed_(computed),
      code_(computed.expression, terms),
      inputs_(sparql::mentioned(computed.expression)),
      kind_(kind_of(schema.attributes[computed.attribute].type)),
      conversion_(conversion_to(kind_, terms), terms),
      row_(schema.attributes.size()) {
  if (computed.moving) moving_.emplace(*computed.moving, terms);
}

Value ComputedColumn::evaluate(const model::EventBatch& batch, std::size_t row) {
  for (const sparql::Slot slot : inputs_) row_[slot] = batch.columns[slot][row];
  return code_.evaluate(row_);
}

Value ComputedColumn::recall(const model::EventBatch& batch, std::size_t row) {
  const Value input = batch.columns[inputs_.front()][row];
  if (!input.is_interned()) return evaluate(batch, row);
  if (input.id() >= by_input_.size()) by_input_.resize(2 * std::size_t{input.id()} + 1);
  Value& known = by_input_[input.id()];
  if (!known.is_bound()) known = evaluate(batch, row);
  return known;
}

void ComputedColumn::fill(model::EventBatch& batch) {
  for (std::size_t row = 0; row < batch.size(); ++row) {
    Value value = inputs_.size() == 1 ? recall(batch, row) : evaluate(batch, row);
    if (moving_) {
      key_.clear();
      for (const std::size_t attribute : computed_.moving->by) key_.push_back(batch.columns[attribute][row]);
      value = moving_->add(batch.times[row], key_, value);
    }
    if (value.kind() != kind_ && value.is_bound()) value = conversion_.evaluate({&value, 1});
    batch.columns[computed_.attribute][row] = value;
  }
}

void ComputedColumn::mark(model::LiveTerms& live) {
  by_input_.clear();
  if (moving_) moving_->mark(live);
}

}  // namespace semcep::enrichment
