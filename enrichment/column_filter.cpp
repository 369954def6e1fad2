#include "enrichment/column_filter.h"

#include <functional>

#include "sparql/operators.h"

namespace semcep::enrichment {
namespace {

using model::Kind;
using model::Value;
using sparql::Expression;
using sparql::Function;

// Without a branch, since half of the events may pass.
void keep_if(Selection& selection, const auto& passes) {
  std::size_t kept = 0;
  for (const Selected selected : selection) {
    selection[kept] = selected;
    kept += passes(selected.row) ? 1 : 0;
  }
  selection.resize(kept);
}

}  // namespace

std::optional<ColumnComparison> as_column_comparison(const Expression& filter) {
  if (filter.op != Expression::Op::kCall || filter.function < Function::kEqual ||
      filter.function > Function::kGreaterOrEqual)
    return std::nullopt;
  const Expression& left = filter.arguments[0];
  const Expression& right = filter.arguments[1];
  if (left.op == Expression::Op::kVariable && right.op == Expression::Op::kConstant)
    return ColumnComparison{left.slot, filter.function, right.constant};
  if (right.op == Expression::Op::kVariable && left.op == Expression::Op::kConstant)
    return ColumnComparison{right.slot, sparql::mirrored(filter.function), left.constant};
  return std::nullopt;
}

ColumnFilter::ColumnFilter(const Expression& filter, model::TermTable& terms)
    : code_(filter, terms),
      slots_(sparql::mentioned(filter)),
      comparison_(as_column_comparison(filter)),
      row_(slots_.empty() ? 0 : slots_.back() + 1) {}

bool ColumnFilter::holds(Columns columns, std::uint32_t row) {
  for (const sparql::Slot slot : slots_) row_[slot] = columns[slot][row];
  return code_.holds(row_);
}

template <typename Compare>
void ColumnFilter::apply_comparison(Columns columns, Selection& selection, Compare compare) {
  const std::span<const Value> column = columns[comparison_->column];
  const Value constant = comparison_->constant;
  const bool is_equality =
      comparison_->function == Function::kEqual || comparison_->function == Function::kNotEqual;
  if (is_equality && (constant.kind() == Kind::kString || constant.kind() == Kind::kIri)) {
    return keep_if(selection, [&](std::uint32_t row) {
      return column[row].kind() == constant.kind() ? compare(column[row].id(), constant.id())
                                                   : holds(columns, row);
    });
  }
  const bool is_number = constant.is_number();
  const double number = is_number ? constant.to_double() : 0;
  const bool is_whole = constant.kind() == Kind::kInteger || constant.kind() == Kind::kDateTime;
  keep_if(selection, [&](std::uint32_t row) {
    const Value value = column[row];
    if (is_number && value.kind() == Kind::kDouble) return compare(value.as_double(), number);
    if (is_whole && value.kind() == constant.kind())
      return compare(value.as_integer(), constant.as_integer());
    return holds(columns, row);
  });
}

void ColumnFilter::apply(Columns columns, Selection& selection) {
  if (!comparison_) return keep_if(selection, [&](std::uint32_t row) { return holds(columns, row); });
  switch (comparison_->function) {
    case Function::kEqual: return apply_comparison(columns, selection, std::equal_to());
    case Function::kNotEqual: return apply_comparison(columns, selection, std::not_equal_to());
    case Function::kLess: return apply_comparison(columns, selection, std::less());
    case Function::kLessOrEqual: return apply_comparison(columns, selection, std::less_equal());
    case Function::kGreater: return apply_comparison(columns, selection, std::greater());
    default: return apply_comparison(columns, selection, std::greater_equal());
  }
}

}  // namespace semcep::enrichment
