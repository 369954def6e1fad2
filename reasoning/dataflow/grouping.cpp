#include "reasoning/dataflow/grouping.h"

namespace semcep::reasoning {
namespace {

using model::Value;

class Grouping final : public Operator {
 public:
  Grouping(const Delta& input, std::vector<std::size_t> keys, std::vector<std::unique_ptr<Tally>> tallies,
           model::Account& account)
      : Operator(keys.size() + tallies.size(), account),
        input_(input),
        keys_(std::move(keys)),
        tallies_(std::move(tallies)),
        groups_(keys_.size()),
        key_(keys_.size()),
        fresh_(tallies_.size()) {
    if (keys_.empty()) groups_.at(touch()).rows = 1;
  }

  void run(Steps steps) override {
    by_steps(
        input_, steps, [this](std::size_t index) { take(input_.row(index), input_.change(index).weight); },
        [this](std::uint32_t step) {
          for (const RowId group : changed_) report(group, step);
          changed_.clear();
        });
  }

  [[nodiscard]] std::size_t memory() const override {
    std::size_t bytes = groups_.memory() + reported_.capacity() * sizeof(Value);
    for (const auto& tally : tallies_) bytes += tally->memory();
    return bytes;
  }
  void mark(model::LiveTerms& live) const override {
    groups_.mark(live);
    live.keep(reported_);
    for (const auto& tally : tallies_) tally->mark(live);
  }

 private:
  struct Group {
    std::int64_t rows = 0;
    bool has_changed = false;
    bool is_reported = false;
  };

  void take(const Value* row, std::int64_t weight) {
    gather(row, keys_, key_.data());
    const RowId group = touch();
    if (__builtin_add_overflow(groups_.at(group).rows, weight, &groups_.at(group).rows))
      fail_for_too_many_rows();
    for (const auto& tally : tallies_) tally->change(group, row, weight);
  }

  // The group of `key_`.
  RowId touch() {
    const RowId group = groups_.add(key_.data()).first;
    if (group == known_groups_) {
      ++known_groups_;
      reported_.resize(known_groups_ * tallies_.size());
      for (const auto& tally : tallies_) tally->add_group();
    }
    if (!std::exchange(groups_.at(group).has_changed, true)) changed_.push_back(group);
    return group;
  }

  void report(RowId id, std::uint32_t step) {
    Group& group = groups_.at(id);
    group.has_changed = false;
    const std::span<Value> reported = std::span(reported_).subspan(id * tallies_.size(), tallies_.size());
    const auto add = [&](std::int64_t weight) {
      std::ranges::copy(reported, std::copy_n(groups_[id], keys_.size(), out.add({weight, step})));
    };
    for (std::size_t tally = 0; tally < tallies_.size(); ++tally)
      fresh_[tally] = group.rows > 0 ? tallies_[tally]->result(id) : Value();
    if (group.is_reported && group.rows > 0 && std::ranges::equal(fresh_, reported)) return;
    if (std::exchange(group.is_reported, true)) add(-1);
    std::ranges::copy(fresh_, reported.begin());
    group.rows > 0 ? add(1) : groups_.erase(id);
  }

  const Delta& input_;
  std::vector<std::size_t> keys_;
  std::vector<std::unique_ptr<Tally>> tallies_;
  RowMap<Group> groups_;
  RowId known_groups_ = 0;       // to the tallies
  std::vector<Value> reported_;  // by group and tally
  std::vector<RowId> changed_;
  std::vector<Value> key_;
  std::vector<Value> fresh_;
};

}  // namespace

std::unique_ptr<Operator> make_grouping(const Delta& input, std::vector<std::size_t> keys,
                                        std::vector<std::unique_ptr<Tally>> tallies,
                                        model::Account& account) {
  return std::make_unique<Grouping>(input, std::move(keys), std::move(tallies), account);
}

}  // namespace semcep::reasoning
