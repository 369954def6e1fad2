#include "reasoning/dataflow/row_by_row.h"

#include <algorithm>

#include "reasoning/row_map.h"

namespace semcep::reasoning {
namespace {

using model::Account;
using model::Value;

class Unit final : public Operator {
 public:
  explicit Unit(Account& account) : Operator(0, account) {}

  void run(Steps /*steps*/) override {
    if (!std::exchange(has_come_, true)) out.add({1, 0});
  }

 private:
  bool has_come_ = false;
};

class Clock final : public Operator {
 public:
  explicit Clock(Account& account) : Operator(1, account) {}

  void run(Steps steps) override {
    for (std::uint32_t step = 0; step < steps.size(); ++step) {
      const Value next = Value::date_time(steps[step]);
      if (next == now_) continue;
      if (now_.is_bound()) *out.add({-1, step}) = now_;
      *out.add({1, step}) = now_ = next;
    }
  }

 private:
  Value now_;
};

class Rewrite final : public Operator {
 public:
  Rewrite(const Delta& input, std::size_t width, std::vector<Rewriting> ways, Account& account)
      : Operator(width, account), input_(input), ways_(std::move(ways)) {}

  void run(Steps /*steps*/) override {
    for (std::size_t index = 0; index < input_.size(); ++index) {
      const Value* row = input_.row(index);
      for (const Rewriting& way : ways_) {
        if (!fits(way, row)) continue;
        Value* cell = out.add(input_.change(index));
        for (const Cell& source : way.output) *cell++ = source.in(row);
      }
    }
  }

 private:
  static bool fits(const Rewriting& way, const Value* row) {
    for (const auto& [left, right] : way.same) {
      if (left.in(row) != right.in(row)) return false;
    }
    bool is_bound = true;
    for (const std::size_t column : way.bound) is_bound &= row[column].is_bound();
    return is_bound;
  }

  const Delta& input_;
  std::vector<Rewriting> ways_;
};

class Filter final : public Operator {
 public:
  Filter(const Delta& input, sparql::CompiledExpression condition, Account& account)
      : Operator(input.width(), account), input_(input), condition_(std::move(condition)) {}

  void run(Steps /*steps*/) override {
    for (std::size_t index = 0; index < input_.size(); ++index) {
      if (condition_.holds({input_.row(index), input_.width()}))
        out.add(input_.change(index), input_.row(index));
    }
  }
  void mark(model::LiveTerms& live) const override { condition_.mark(live); }

 private:
  const Delta& input_;
  sparql::CompiledExpression condition_;
};

void extend_rows(const Delta& input, Delta& out, const auto& compute) {
  for (std::size_t index = 0; index < input.size(); ++index) {
    const Value* row = input.row(index);
    *std::copy_n(row, input.width(), out.add(input.change(index))) = compute(row);
  }
}

class Bind final : public Operator {
 public:
  Bind(const Delta& input, sparql::CompiledExpression expression, Account& account)
      : Operator(input.width() + 1, account), input_(input), expression_(std::move(expression)) {}

  void run(Steps /*steps*/) override {
    extend_rows(input_, out, [this](const Value* row) {
      return expression_.evaluate({row, input_.width()});
    });
  }
  void mark(model::LiveTerms& live) const override { expression_.mark(live); }

 private:
  const Delta& input_;
  sparql::CompiledExpression expression_;
};

class Compute final : public Operator {
 public:
  Compute(const Delta& input, std::function<Value(const Value*)> compute, Account& account)
      : Operator(input.width() + 1, account), input_(input), compute_(std::move(compute)) {}

  void run(Steps /*steps*/) override { extend_rows(input_, out, compute_); }

 private:
  const Delta& input_;
  std::function<Value(const Value*)> compute_;
};

class Union final : public Operator {
 public:
  Union(const Delta& left, const Delta& right, Account& account)
      : Operator(left.width(), account), left_(left), right_(right) {}

  void run(Steps /*steps*/) override {
    in_step_order(
        left_, right_, [this](std::size_t index) { out.add(left_.change(index), left_.row(index)); },
        [this](std::size_t index) { out.add(right_.change(index), right_.row(index)); });
  }

 private:
  const Delta& left_;
  const Delta& right_;
};

class Distinct final : public Operator {
 public:
  Distinct(const Delta& input, Account& account)
      : Operator(input.width(), account), input_(input), rows_(input.width()) {}

  void run(Steps /*steps*/) override {
    rows_.prefetch(input_.size(), [this](std::size_t index) { return input_.row(index); });
    for (std::size_t index = 0; index < input_.size(); ++index) {
      const Change change = input_.change(index);
      if (const int weight = rows_.change(input_.row(index), change.weight))
        out.add({weight, change.step}, input_.row(index));
    }
  }
  [[nodiscard]] std::size_t memory() const override { return rows_.memory(); }
  void mark(model::LiveTerms& live) const override { rows_.mark(live); }

 private:
  const Delta& input_;
  Bag rows_;
};

}  // namespace

std::unique_ptr<Operator> make_unit(Account& account) { return std::make_unique<Unit>(account); }
std::unique_ptr<Operator> make_clock(Account& account) { return std::make_unique<Clock>(account); }

std::unique_ptr<Operator> make_rewrite(const Delta& input, std::size_t width, std::vector<Rewriting> ways,
                                       Account& account) {
  return std::make_unique<Rewrite>(input, width, std::move(ways), account);
}

std::unique_ptr<Operator> make_filter(const Delta& input, sparql::CompiledExpression condition,
                                      Account& account) {
  return std::make_unique<Filter>(input, std::move(condition), account);
}

std::unique_ptr<Operator> make_extend(const Delta& input, sparql::CompiledExpression expression,
                                      Account& account) {
  return std::make_unique<Bind>(input, std::move(expression), account);
}

std::unique_ptr<Operator> make_extend(const Delta& input, std::function<Value(const Value*)> compute,
                                      Account& account) {
  return std::make_unique<Compute>(input, std::move(compute), account);
}

std::unique_ptr<Operator> make_union(const Delta& left, const Delta& right, Account& account) {
  return std::make_unique<Union>(left, right, account);
}

std::unique_ptr<Operator> make_distinct(const Delta& input, Account& account) {
  return std::make_unique<Distinct>(input, account);
}

}  // namespace semcep::reasoning
