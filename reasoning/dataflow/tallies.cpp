#include "reasoning/dataflow/tallies.h"

#include <map>

#include "reasoning/dataflow/exact_sum.h"
#include "reasoning/queue.h"
#include "sparql/accumulator.h"
#include "sparql/operators.h"

namespace semcep::reasoning {
namespace {

using model::Value;
using sparql::Aggregate;

// Has a State for each group.
template <typename State>
class TallyOf : public Tally {
 public:
  TallyOf(TallySpec spec, model::TermTable& terms) : spec_(std::move(spec)), terms_(terms) {}

  void add_group() override { groups_.emplace_back(); }
  [[nodiscard]] std::size_t memory() const override { return groups_.capacity() * sizeof(State) + held_; }

 protected:
  [[nodiscard]] Value argument(const Value* row) const { return row[spec_.columns.front()]; }

  TallySpec spec_;
  model::TermTable& terms_;
  std::vector<State> groups_;
  std::size_t held_ = 0;  // bytes beyond the states themselves
};

class Count final : public TallyOf<std::int64_t> {
 public:
  using TallyOf::TallyOf;

  void change(RowId group, const Value* row, std::int64_t weight) override {
    if (spec_.counts_rows || argument(row).is_bound()) groups_[group] += weight;
  }
  [[nodiscard]] Value result(RowId group) const override { return Value::integer(groups_[group]); }
};

class Sum final : public TallyOf<ExactSum> {
 public:
  using TallyOf::TallyOf;

  void change(RowId group, const Value* row, std::int64_t weight) override {
    groups_[group].add(argument(row), weight, terms_);
  }
  [[nodiscard]] Value result(RowId group) const override {
    return spec_.aggregate == Aggregate::kSum ? groups_[group].sum(terms_) : groups_[group].average(terms_);
  }
  void mark(model::LiveTerms& live) const override {
    for (const ExactSum& sum : groups_) sum.mark(live);
  }
};

using Counted = std::pair<Value, std::int64_t>;

// Where rows go in order, a value that a later one beats will never be the extreme. The rest get ever worse.
class SlidingExtreme final : public TallyOf<Queue<Counted>> {
 public:
  using TallyOf::TallyOf;

  void change(RowId group, const Value* row, std::int64_t weight) override {
    const Value value = argument(row);
    Queue<Counted>& candidates = groups_[group];
    if (!value.is_bound()) return;
    if (weight < 0) {
      if (candidates.front().first != value) return;
      candidates[0].second += weight;
      if (candidates[0].second == 0) candidates.pop_front();
      return;
    }
    while (!candidates.empty() && beats(value, candidates.back().first)) candidates.pop_back();
    held_ -= candidates.memory();
    if (candidates.empty() || candidates.back().first != value) candidates.push({value, 0});
    held_ += candidates.memory();
    candidates.back().second += weight;
  }
  [[nodiscard]] Value result(RowId group) const override {
    return groups_[group].empty() ? Value() : groups_[group].front().first;
  }
  void mark(model::LiveTerms& live) const override {
    for (const Queue<Counted>& candidates : groups_) {
      for (const auto& [value, count] : candidates.items()) live.keep(value);
    }
  }

 private:
  [[nodiscard]] bool beats(Value value, Value other) const {
    const std::strong_ordering order = sparql::order(value, other, terms_);
    return spec_.aggregate == Aggregate::kMax ? std::is_gt(order) : std::is_lt(order);
  }
};

struct TermOrder {
  const model::TermTable* terms = nullptr;
  bool operator()(Value left, Value right) const { return std::is_lt(sparql::order(left, right, *terms)); }
};
using SortedValues = std::map<Value, std::int64_t, TermOrder>;

// MIN, MAX, SAMPLE and GROUP_CONCAT of values that go in any order.
class Sorted final : public TallyOf<SortedValues> {
 public:
  using TallyOf::TallyOf;

  void add_group() override { groups_.emplace_back(TermOrder{&terms_}); }
  void change(RowId group, const Value* row, std::int64_t weight) override {
    if (!argument(row).is_bound() && spec_.aggregate != Aggregate::kGroupConcat) return;
    const auto [entry, is_new] = groups_[group].try_emplace(argument(row), 0);
    if (is_new) held_ += kNodeSize;
    entry->second += weight;
    if (entry->second != 0) return;
    groups_[group].erase(entry);
    held_ -= kNodeSize;
  }
  [[nodiscard]] Value result(RowId group) const override {
    const SortedValues& values = groups_[group];
    if (spec_.aggregate == Aggregate::kGroupConcat) return concatenated(values);
    if (values.empty()) return {};
    return spec_.aggregate == Aggregate::kMax ? values.rbegin()->first : values.begin()->first;
  }
  void mark(model::LiveTerms& live) const override {
    for (const SortedValues& values : groups_) {
      for (const auto& [value, count] : values) live.keep(value);
    }
  }

 private:
  static constexpr std::size_t kNodeSize = 64;
  // So many add nothing, or are more than a string may hold.
  static constexpr std::int64_t kMostCopies = (std::int64_t{64} << 20) + 2;

  [[nodiscard]] Value concatenated(const SortedValues& values) const {
    sparql::Accumulator text(Aggregate::kGroupConcat, terms_, spec_.separator);
    for (const auto& [value, count] : values) {
      for (std::int64_t copy = 0; copy < std::min(count, kMostCopies); ++copy) text.add(value);
    }
    return text.result();
  }
};

// Passes on the first copy of an argument to come, and the last to go.
class DistinctTally final : public Tally {
 public:
  DistinctTally(std::vector<std::size_t> columns, std::unique_ptr<Tally> inner)
      : columns_(std::move(columns)),
        inner_(std::move(inner)),
        seen_(columns_.size() + 1),
        key_(seen_.width()) {}

  void add_group() override { inner_->add_group(); }
  void change(RowId group, const Value* row, std::int64_t weight) override {
    *gather(row, columns_, key_.data()) = Value::integer(group);
    if (const int presence = seen_.change(key_.data(), weight)) inner_->change(group, row, presence);
  }
  [[nodiscard]] Value result(RowId group) const override { return inner_->result(group); }
  [[nodiscard]] std::size_t memory() const override { return seen_.memory() + inner_->memory(); }
  void mark(model::LiveTerms& live) const override { seen_.mark(live); }

 private:
  std::vector<std::size_t> columns_;
  std::unique_ptr<Tally> inner_;
  Bag seen_;
  std::vector<Value> key_;
};

}  // namespace

std::unique_ptr<Tally> make_tally(const TallySpec& spec, bool in_order, model::TermTable& terms) {
  std::unique_ptr<Tally> tally;
  if (spec.aggregate == Aggregate::kCount) {
    tally = std::make_unique<Count>(spec, terms);
  } else if (spec.aggregate == Aggregate::kSum || spec.aggregate == Aggregate::kAvg) {
    tally = std::make_unique<Sum>(spec, terms);
  } else if (spec.aggregate == Aggregate::kGroupConcat) {
    tally = std::make_unique<Sorted>(spec, terms);
  } else if (in_order) {
    return std::make_unique<SlidingExtreme>(spec, terms);
  } else {
    return std::make_unique<Sorted>(spec, terms);
  }
  if (!spec.distinct) return tally;
  return std::make_unique<DistinctTally>(spec.columns, std::move(tally));
}

}  // namespace semcep::reasoning
