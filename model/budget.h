#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <limits>

namespace semcep::model {

// The memory that all statements together may hold, on any thread.
struct Budget {
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  std::atomic<std::size_t> used = 0;
};

struct OverBudget : std::exception {};

// One statement's share of a Budget.
class Account {
 public:
  explicit Account(Budget& budget) : budget_(&budget) {}

  void charge(std::size_t bytes) {
    used_ += bytes;
    if (budget_->used.fetch_add(bytes) + bytes > budget_->limit) throw OverBudget();
  }
  // For memory that is held only for a moment. It is charged if it is too much, to show whose fault that was.
  void require_room(std::size_t bytes) {
    if (budget_->used.load(std::memory_order_relaxed) + bytes > budget_->limit) charge(bytes);
  }
  void refund(std::size_t bytes) {
    used_ -= bytes;
    budget_->used -= bytes;
  }
  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  Budget* budget_;
  std::size_t used_ = 0;
};

}  // namespace semcep::model
