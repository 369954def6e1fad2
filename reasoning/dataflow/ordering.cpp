#include "reasoning/dataflow/ordering.h"

#include <limits>
#include <set>

#include "reasoning/dataflow/replacement.h"
#include "sparql/operators.h"

namespace semcep::reasoning {
namespace {

using model::Value;

class Cutter final : public Operator {
 public:
  Cutter(const Delta& input, RowOrder order, Cut cut, model::Account& account)
      : Operator(input.width(), account),
        input_(input),
        order_(std::move(order)),
        cut_(cut),
        rows_(input.width()),
        sorted_(ById{this}),
        chosen_(input.width()) {}

  void run(Steps steps) override {
    by_steps(
        input_, steps, [this](std::size_t index) { take(input_.row(index), input_.change(index).weight); },
        [this](std::uint32_t step) {
          if (std::exchange(has_changed_, false)) choose(step);
        });
  }

  [[nodiscard]] std::size_t memory() const override {
    return rows_.memory() + chosen_.memory() + sorted_.size() * kNodeSize;
  }
  void mark(model::LiveTerms& live) const override {
    rows_.mark(live);
    chosen_.mark(live);
  }

 private:
  static constexpr std::size_t kNodeSize = 48;
  struct ById {
    const Cutter* cutter;
    bool operator()(RowId left, RowId right) const {
      return left != right && cutter->order_(cutter->rows_[left], cutter->rows_[right]);
    }
  };

  void take(const Value* row, std::int64_t weight) {
    has_changed_ = true;
    const auto [id, is_new] = rows_.add(row);
    if (is_new) sorted_.insert(id);
    rows_.at(id) += weight;
    if (rows_.at(id) != 0) return;
    sorted_.erase(id);
    rows_.erase(id);
  }

  void choose(std::uint32_t step) {
    RowIds seen(order_.projected);
    std::uint64_t to_skip = cut_.offset;
    std::uint64_t room = cut_.limit.value_or(std::numeric_limits<std::uint64_t>::max());
    for (auto id = sorted_.begin(); id != sorted_.end() && room > 0; ++id) {
      if (cut_.distinct && !seen.add(rows_[*id]).second) continue;
      const std::uint64_t copies = cut_.distinct ? 1 : rows_.at(*id);
      const std::uint64_t skipped = std::min(copies, to_skip);
      const std::uint64_t taken = std::min(copies - skipped, room);
      to_skip -= skipped;
      room -= taken;
      if (taken > 0) chosen_.add(rows_[*id], static_cast<std::int64_t>(taken));
    }
    chosen_.replace(step, out);
  }

  const Delta& input_;
  RowOrder order_;
  Cut cut_;
  Bag rows_;
  std::set<RowId, ById> sorted_;
  Replacement chosen_;
  bool has_changed_ = false;
};

}  // namespace

bool RowOrder::operator()(const Value* left, const Value* right) const {
  for (std::size_t key = 0; key < descending.size(); ++key) {
    const auto ordering = sparql::order_by_value(left[projected + key], right[projected + key], *terms);
    if (std::is_neq(ordering)) return std::is_lt(ordering) != descending[key];
  }
  const auto [in_left, in_right] = std::mismatch(left, left + width(), right);
  return in_left != left + width() && std::is_lt(sparql::order(*in_left, *in_right, *terms));
}

std::unique_ptr<Operator> make_cut(const Delta& input, RowOrder order, Cut cut, model::Account& account) {
  return std::make_unique<Cutter>(input, std::move(order), cut, account);
}

}  // namespace semcep::reasoning
