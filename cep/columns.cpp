#include "cep/columns.h"

#include <algorithm>
#include <numeric>

#include "sparql/operators.h"

namespace semcep::cep {

using model::Value;
using patterns::Reference;
using Shape = model::ResultColumn::Shape;

Columns::Columns(const patterns::ComplexEvent& event, Scope& scope, sparql::Slots variables)
    : event_(event), scope_(scope), variables_(std::move(variables)), by_step_(event.steps.size()) {
  for (const Reference& reference : event.references) {
    if (reference.origins.empty()) summaries_.push_back(&reference);
  }
  if (event.having) having_ = scope.compile(*event.having);
  for (const patterns::Column& column : event.columns) formulas_.push_back(scope.compile(column.expression));
  for (const Formula& formula : formulas_) {
    if (const PlainReference* sole = formula.sole_reference()) copied_.push_back(*sole);
  }
  if (copied_.size() < formulas_.size()) copied_.clear();
  copies_.resize(copied_.size());
  if (!event.suppress) return;
  for (const sparql::Expression& key : event.suppress->by) suppress_by_.push_back(scope.compile(key));
}

Value Columns::value_of(std::size_t solution, sparql::Slot variable) const {
  const auto column = std::ranges::find(variables_, variable);
  return column == variables_.end() ? Value() : match_->solutions[solution][column - variables_.begin()];
}

Columns::Solutions Columns::solutions_of(std::size_t row) const {
  return Solutions(order_).subspan(row_starts_[row], row_starts_[row + 1] - row_starts_[row]);
}

void Columns::begin(const Match& match) {
  match_ = &match;
  order_.resize(match.solutions.size());
  std::iota(order_.begin(), order_.end(), 0);
}

const std::vector<Value>& Columns::distinct_values(sparql::Slot variable, Solutions solutions) {
  values_.clear();
  for (const std::size_t solution : solutions) {
    if (const Value value = value_of(solution, variable); value.is_bound()) values_.push_back(value);
  }
  std::ranges::sort(values_, [&](Value left, Value right) {
    return std::is_lt(sparql::order(left, right, scope_.terms()));
  });
  values_.erase(std::unique(values_.begin(), values_.end()), values_.end());
  return values_;
}

void Columns::load_summaries(Solutions solutions) {
  for (const Reference* summary : summaries_) {
    Value& target = scope_[summary->slot];
    if (summary->kind == Reference::Kind::kMatchTime) {
      target = Value::date_time(match_->time);
      continue;
    }
    const std::vector<Value>& values = distinct_values(summary->variable, solutions);
    if (summary->kind == Reference::Kind::kVariableCount) {
      target = Value::integer(static_cast<std::int64_t>(values.size()));
    } else if (values.empty()) {
      target = {};
    } else {
      target = summary->kind == Reference::Kind::kVariableMin ? values.front() : values.back();
    }
  }
}

Value Columns::evaluate(const Formula& formula, std::size_t solution) {
  scope_.load(formula, *match_->path);
  if (!formula.variables.empty()) scope_.bind(variables_, match_->solutions[solution]);
  return scope_.evaluate(formula);
}

bool Columns::passes_having(const Match& match) {
  if (!having_) return true;
  begin(match);
  load_summaries(order_);
  scope_.load(*having_, *match.path);
  return std::ranges::any_of(order_, [&](std::size_t solution) {
    scope_.bind(variables_, match.solutions[solution]);
    return scope_.holds(*having_);
  });
}

std::size_t Columns::split_into_rows(const Match& match) {
  begin(match);
  row_starts_.assign(1, 0);
  if (!event_.for_each.empty()) {
    const auto comes_before = [&](std::size_t left, std::size_t right) {
      for (const sparql::Slot variable : event_.for_each) {
        const auto order = sparql::order(value_of(left, variable), value_of(right, variable), scope_.terms());
        if (std::is_neq(order)) return std::is_lt(order);
      }
      return false;
    };
    std::ranges::sort(order_, comes_before);
    for (std::size_t at = 1; at < order_.size(); ++at) {
      if (comes_before(order_[at - 1], order_[at])) row_starts_.push_back(at);
    }
  }
  row_starts_.push_back(order_.size());
  return row_starts_.size() - 1;
}

void Columns::append_objects(const patterns::Column& column, const auto& nodes_of_step) {
  for (const patterns::Column::Object& object : column.objects) {
    const Trail nodes = nodes_of_step(object.step);
    if (nodes.empty()) continue;
    cells_.push_back(Value::integer(static_cast<std::int64_t>(nodes.size())));
    for (const Node* node : nodes) {
      for (const std::optional<std::size_t>& attribute : object.attributes) {
        cells_.push_back(attribute ? node->attribute(*attribute) : Value());
      }
    }
    return;
  }
  cells_.push_back(Value::integer(0));
}

std::span<const Value> Columns::cells(std::size_t row) {
  const Solutions solutions = solutions_of(row);
  load_summaries(solutions);
  cells_.clear();
  for (std::size_t number = 0; number < formulas_.size(); ++number) {
    const Shape shape = event_.result.columns[number].shape;
    if (shape == Shape::kSingle) {
      cells_.push_back(evaluate(formulas_[number], solutions.front()));
    } else if (shape == Shape::kArray) {
      const std::vector<Value>& values = distinct_values(event_.columns[number].variable, solutions);
      cells_.push_back(Value::integer(static_cast<std::int64_t>(values.size())));
      cells_.insert(cells_.end(), values.begin(), values.end());
    } else {
      append_objects(event_.columns[number], [&](std::size_t step) {
        list_nodes(*match_->path, step, nodes_);
        return Trail(nodes_);
      });
    }
  }
  return cells_;
}

bool Columns::read_only_attributes() const {
  const auto is_array = [](const model::ResultColumn& column) { return column.shape == Shape::kArray; };
  const auto is_plain = [](const Formula& formula) {
    return formula.other_references.empty() && formula.variables.empty() && formula.exists.empty();
  };
  return summaries_.empty() && event_.for_each.empty() &&
         std::ranges::none_of(event_.result.columns, is_array) && std::ranges::all_of(formulas_, is_plain);
}

std::span<const Value> Columns::cells(Trail trail) {
  for (const Node* node : trail) by_step_[node->step] = node;
  Value* copy = copies_.data();
  for (const PlainReference& reference : copied_) *copy++ = reference.of(by_step_[reference.step]);
  if (copied_.empty()) compute_cells();
  for (const Node* node : trail) by_step_[node->step] = nullptr;
  return copied_.empty() ? cells_ : copies_;
}

void Columns::compute_cells() {
  cells_.clear();
  for (std::size_t number = 0; const Formula& formula : formulas_) {
    if (const PlainReference* sole = formula.sole_reference()) {
      cells_.push_back(sole->of(by_step_[sole->step]));
    } else if (event_.result.columns[number].shape == Shape::kSingle) {
      for (const PlainReference& reference : formula.plain_references)
        scope_[reference.slot] = reference.of(by_step_[reference.step]);
      cells_.push_back(scope_.evaluate(formula));
    } else {
      append_objects(event_.columns[number], [&](std::size_t step) {
        return Trail(&by_step_[step], by_step_[step] != nullptr ? 1 : 0);
      });
    }
    ++number;
  }
}

std::span<const Value> Columns::suppression_key(std::size_t row) {
  const Solutions solutions = solutions_of(row);
  load_summaries(solutions);
  cells_ = match_->path->event->partition->key;
  for (const Formula& key : suppress_by_) cells_.push_back(evaluate(key, solutions.front()));
  return cells_;
}

}  // namespace semcep::cep
