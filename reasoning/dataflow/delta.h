// A dataflow keeps bags of rows up to date by passing on how they change. The changes of many evaluations go
// through it together, each with the number of its step, so that an operator is called once for all of them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/budget.h"
#include "model/term_table.h"

namespace semcep::reasoning {

struct Change {
  std::int64_t weight = 0;  // how many copies of the row come, or go if it is negative
  std::uint32_t step = 0;
};

// Changes in the order of their steps. No row goes before it has come.
class Delta {
 public:
  Delta(std::size_t width, model::Account& account) : width_(width), account_(&account) {}

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const model::Value* row(std::size_t index) const { return cells_.data() + index * width_; }
  [[nodiscard]] Change change(std::size_t index) const { return changes_[index]; }
  [[nodiscard]] std::size_t memory() const {
    return changes_.size() * (sizeof(Change) + width_ * sizeof(model::Value));
  }

  // Returns the new row, for the caller to fill.
  model::Value* add(Change change) {
    if (size_ == changes_.size()) grow();
    changes_[size_] = change;
    return cells_.data() + size_++ * width_;
  }
  void add(Change change, const model::Value* row) {
    model::Value* out = add(change);
    for (std::size_t column = 0, width = width_; column < width; ++column) out[column] = row[column];
  }
  void clear() { size_ = 0; }

 private:
  void grow();

  std::size_t width_;
  std::size_t size_ = 0;
  std::vector<model::Value> cells_;
  std::vector<Change> changes_;
  model::Account* account_;
};

// The times of the steps that are complete. Changes of one more step may follow theirs; that one goes on in
// the next call, as step 0.
using Steps = std::span<const model::Time>;

// It borrows its inputs, which have been filled when `run` is called.
class Operator {
 public:
  Operator(std::size_t width, model::Account& account) : out(width, account) {}
  virtual ~Operator() = default;

  virtual void run(Steps steps) = 0;
  [[nodiscard]] virtual std::size_t memory() const { return 0; }  // of its state
  virtual void mark(model::LiveTerms& /*live*/) const {}

  Delta out;
};

// Calls `take` with each index of `input`, and `close` after the changes of each complete step.
void by_steps(const Delta& input, Steps steps, const auto& take, const auto& close) {
  std::size_t index = 0;
  for (std::uint32_t step = 0; step < steps.size(); ++step) {
    for (; index < input.size() && input.change(index).step == step; ++index) take(index);
    close(step);
  }
  for (; index < input.size(); ++index) take(index);
}

// Visits the indices of both. Within a step, rows that go come first where they can, which keeps joins small.
void in_step_order(const Delta& left, const Delta& right, const auto& take_left, const auto& take_right) {
  const auto order_of = [](Change change) {
    return std::uint64_t{change.step} << 1 | (change.weight > 0 ? 1U : 0U);
  };
  std::size_t in_left = 0;
  std::size_t in_right = 0;
  while (in_left < left.size() && in_right < right.size()) {
    order_of(left.change(in_left)) <= order_of(right.change(in_right)) ? take_left(in_left++)
                                                                       : take_right(in_right++);
  }
  while (in_left < left.size()) take_left(in_left++);
  while (in_right < right.size()) take_right(in_right++);
}

[[noreturn]] void fail_for_too_many_rows();

// The change of a row that is paired with `count` others.
inline Change times(Change change, std::int64_t count) {
  if (__builtin_mul_overflow(change.weight, count, &change.weight) ||
      change.weight >> 56 != change.weight >> 63)
    fail_for_too_many_rows();
  return change;
}

}  // namespace semcep::reasoning
