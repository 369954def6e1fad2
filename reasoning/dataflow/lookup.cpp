#include "reasoning/dataflow/lookup.h"

#include "kb/knowledge.h"
#include "reasoning/row_map.h"

namespace semcep::reasoning {
namespace {

using model::Table;
using model::Value;

class Lookup final : public Operator {
 public:
  Lookup(const Delta& input, Question question, const StaticSource& source, model::Account& account)
      : Operator(question.output_width(), account),
        input_(input),
        question_(std::move(question)),
        source_(source),
        answers_(question_.key_columns.size()),
        key_(answers_.width()) {}

  void run(Steps /*steps*/) override {
    find_answers();
    const std::size_t width = question_.result_slots.size();
    for (std::size_t index = 0; index < input_.size(); ++index) {
      const Change change = input_.change(index);
      Answer& answer = answers_.at(ids_[index]);
      answer.users += change.weight;
      for (std::size_t at = 0; at < answer.cells.size(); at += width + 1) {
        const Value* result = &answer.cells[at];
        Value* cell = out.add(times(change, result[width].as_integer()));
        cell = gather(input_.row(index), question_.kept_columns, cell);
        for (std::size_t column = 0; column < width; ++column) cell[column] = result[column];
      }
    }
    if (held_ > std::min(kCacheSize, source_.budget.limit / 64) + 2 * held_for_users_) evict();
  }

  [[nodiscard]] std::size_t memory() const override { return std::max(held_, answers_.memory()); }
  void mark(model::LiveTerms& live) const override {
    answers_.mark(live);
    for (const RowId id : answers_.ids()) live.keep(answers_.at(id).cells);
  }

 private:
  static constexpr std::size_t kCacheSize = std::size_t{32} << 20;
  static constexpr std::size_t kBytesOfKey = 96;
  struct Answer {
    std::int64_t users = 0;
    std::vector<Value> cells;  // each distinct result, and how often it comes
  };

  void find_answers() {
    Table new_keys(key_.size());
    std::vector<RowId> new_ids;
    ids_.resize(input_.size());
    for (std::size_t index = 0; index < input_.size(); ++index) {
      gather(input_.row(index), question_.key_columns, key_.data());
      const auto [id, is_new] = answers_.add(key_.data());
      ids_[index] = id;
      if (!is_new) continue;
      new_keys.add_row(key_);
      new_ids.push_back(id);
    }
    if (!new_ids.empty()) keep(question_.ask(new_keys, source_.dataset, {}, source_.terms), new_ids);
  }

  void keep(const Table& results, const std::vector<RowId>& ids) {
    if (source_.knowledge.is_remote()) require_lasting(results);
    const std::size_t width = results.width() - 1;
    Bag counted(results.width());
    for (std::size_t row = 0; row < results.size(); ++row) counted.change(results[row].data(), 1);
    for (const RowId result : counted.ids()) {
      std::vector<Value>& cells = answers_.at(ids[counted[result][width].as_integer()]).cells;
      cells.insert(cells.end(), counted[result], counted[result] + width);
      cells.push_back(Value::integer(counted.at(result)));
    }
    for (const RowId id : ids) held_ += bytes_of(id);
  }

  void require_lasting(const Table& results) const {
    if (std::ranges::none_of(results.cells(),
                             [&](Value value) { return source_.knowledge.is_transient(value); }))
      return;
    throw model::DataError(
        "a query would keep a blank node of an endpoint, whose label holds for one reply alone",
        "select and join IRIs or literals, or load the data into a store");
  }

  [[nodiscard]] std::size_t bytes_of(RowId id) const {
    return kBytesOfKey + answers_.at(id).cells.capacity() * sizeof(Value);
  }

  void evict() {
    for (const RowId id : answers_.ids()) {
      if (answers_.at(id).users > 0) continue;
      held_ -= bytes_of(id);
      answers_.at(id) = {};
      answers_.erase(id);
    }
    held_for_users_ = held_;
  }

  const Delta& input_;
  Question question_;
  StaticSource source_;
  RowMap<Answer> answers_;
  std::size_t held_ = 0;
  std::size_t held_for_users_ = 0;  // after the last eviction
  std::vector<Value> key_;
  std::vector<RowId> ids_;  // for each row of the input
};

}  // namespace

std::unique_ptr<Operator> make_lookup(const Delta& input, Question question, const StaticSource& source,
                                      model::Account& account) {
  return std::make_unique<Lookup>(input, std::move(question), source, account);
}

}  // namespace semcep::reasoning
