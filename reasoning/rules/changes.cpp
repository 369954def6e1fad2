#include "reasoning/rules/changes.h"

#include <algorithm>

#include "sparql/evaluation/rows.h"

namespace semcep::reasoning {
namespace {

using model::Value;

std::uint64_t rank_of(std::span<const Value> row) {
  std::uint64_t rank = 1;
  for (const Value value : row.first(std::min<std::size_t>(row.size(), 2))) {
    if (value.kind() != model::Kind::kInteger || value.as_integer() >> 31 != 0) return 0;
    rank = rank << 31 | static_cast<std::uint64_t>(value.as_integer());
  }
  return rank;
}

}  // namespace

void Changes::add(std::size_t output, std::span<const Value> arguments, bool holds) {
  changes_.push_back({output, cells_.size(), rank_of(arguments)});
  cells_.push_back(Value::integer(std::ssize(arguments)));
  for (const Value value : arguments) cells_.push_back(value);
  cells_.push_back(Value::boolean(holds));
}

void Changes::report(model::Time time, const Output& output, const model::TermTable& terms) {
  const auto cells_of = [this](const Change& each) {
    return std::span(cells_).subspan(each.first_cell, cells_[each.first_cell].as_integer() + 2);
  };
  std::ranges::sort(changes_, [&](const Change& left, const Change& right) {
    if (left.output != right.output) return left.output < right.output;
    if (left.rank != right.rank && left.rank != 0 && right.rank != 0) return left.rank < right.rank;
    return sparql::precedes(cells_of(left), cells_of(right), terms);
  });
  for (const Change& each : changes_) output(each.output, {time, time, cells_of(each)}, model::kAfterEvents);
  changes_.clear();
  cells_.clear();
}

}  // namespace semcep::reasoning
