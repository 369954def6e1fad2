#include "enrichment/moving_aggregate.h"

#include <ranges>

#include "sparql/operators.h"

namespace semcep::enrichment {

using model::Value;
using sparql::Aggregate;

Value MovingAggregate::add(model::Time time, std::span<const Value> key, Value value) {
  if (!std::ranges::all_of(key, &Value::is_bound)) return {};
  const model::Time earliest = model::shifted(time, -moving_.window);
  if (windows_.size() >= sweep_at_) sweep(earliest);
  const std::size_t number = index_.find_or_add(key);
  if (number == windows_.size()) windows_.emplace_back();

  Window& window = windows_[number];
  window.latest = time;
  drop_before(earliest, window);
  if (value.is_bound()) {
    window.of_newer = window.newer.empty() ? value : combine(window.of_newer, value);
    window.newer.push_back({time, value});
  }
  return result(window);
}

Value MovingAggregate::combine(Value earlier, Value later) const {
  switch (moving_.aggregate) {
    case Aggregate::kSum:
    case Aggregate::kAvg: return sparql::calculate(sparql::Function::kAdd, earlier, later, terms_);
    case Aggregate::kMin: return std::is_lt(sparql::order(later, earlier, terms_)) ? later : earlier;
    case Aggregate::kMax: return std::is_gt(sparql::order(later, earlier, terms_)) ? later : earlier;
    case Aggregate::kFirst: return earlier;
    default: return later;
  }
}

void MovingAggregate::drop_before(model::Time earliest, Window& window) const {
  while (!window.older.empty() && window.older.back().time < earliest) window.older.pop_back();
  if (window.newer.empty() || window.newer.front().time >= earliest) return;
  for (const Item& item : std::views::reverse(window.newer)) {
    if (item.time < earliest) break;
    window.older.push_back(
        {item.time, window.older.empty() ? item.value : combine(item.value, window.older.back().value)});
  }
  window.newer.clear();
}

Value MovingAggregate::result(const Window& window) const {
  const Value count = Value::integer(static_cast<std::int64_t>(window.older.size() + window.newer.size()));
  if (moving_.aggregate == Aggregate::kCount) return count;
  if (count.as_integer() == 0) return {};
  Value all = window.of_newer;
  if (!window.older.empty())
    all = window.newer.empty() ? window.older.back().value : combine(window.older.back().value, all);
  return moving_.aggregate == Aggregate::kAvg
             ? sparql::calculate(sparql::Function::kDivide, all, count, terms_)
             : all;
}

void MovingAggregate::sweep(model::Time earliest) {
  KeyIndex index(moving_.by.size());
  std::vector<Window> windows;
  for (std::size_t number = 0; number < windows_.size(); ++number) {
    if (windows_[number].latest < earliest) continue;
    index.find_or_add(index_.keys()[number]);
    windows.push_back(std::move(windows_[number]));
  }
  index_ = std::move(index);
  windows_ = std::move(windows);
  sweep_at_ = 2 * windows_.size() + kLeastToSweep;
}

// The stacks are kept as they are, since the order of adding decides the rounding.
void MovingAggregate::Saved::write(model::StateWriter& out) const {
  out.number(windows.size());
  for (const auto& [key, window] : windows) {
    out.values(key);
    out.integer(window.latest);
    out.value(window.newer.empty() ? Value() : window.of_newer);
    for (const std::vector<Item>* stack : {&window.older, &window.newer}) {
      out.number(stack->size());
      for (const Item& item : *stack) {
        out.integer(window.latest - item.time);
        out.value(item.value);
      }
    }
  }
}

MovingAggregate::Saved MovingAggregate::Saved::read(model::StateReader& in) {
  Saved saved;
  saved.windows.resize(in.count());
  for (auto& [key, window] : saved.windows) {
    key = in.values();
    window.latest = in.integer();
    window.of_newer = in.value();
    for (std::vector<Item>* stack : {&window.older, &window.newer}) {
      stack->resize(in.count());
      for (Item& item : *stack) item = {window.latest - in.integer(), in.value()};
    }
  }
  return saved;
}

MovingAggregate::Saved MovingAggregate::save() const {
  Saved saved;
  saved.windows.reserve(windows_.size());
  for (std::size_t number = 0; const Window& window : windows_) {
    const std::span<const Value> key = index_.keys()[number++];
    saved.windows.emplace_back(std::vector(key.begin(), key.end()), window);
  }
  return saved;
}

void MovingAggregate::restore(Saved saved) {
  for (auto& [key, window] : saved.windows) {
    if (key.size() != moving_.by.size()) model::StateReader::fail();
    index_.find_or_add(key);
    windows_.push_back(std::move(window));
  }
}

void MovingAggregate::mark(model::LiveTerms& live) const {
  live.keep(index_.keys().cells());
  for (const Window& window : windows_) {
    for (const Item& item : window.older) live.keep(item.value);
    for (const Item& item : window.newer) live.keep(item.value);
    if (!window.newer.empty()) live.keep(window.of_newer);
  }
}

}  // namespace semcep::enrichment
