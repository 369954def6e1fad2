// The facts of one relation, each with the last point at which it holds if nothing more comes.
#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "reasoning/row_map.h"

namespace semcep::reasoning {

// The number of a time point.
using Point = std::int64_t;
inline constexpr Point kNever = std::numeric_limits<Point>::min();
inline constexpr Point kAlways = std::numeric_limits<Point>::max();

// `point + count`, stopping at the ends.
constexpr Point later(Point point, std::int64_t count) { return model::shifted(point, count); }

// Between evaluations, just the facts that held at the last one are there.
struct Fact {
  Point until = kNever;
  Point was = kNever;     // `until` at the last evaluation, or kNever if it did not hold
  Point since = kNever;   // it has held at every point from this one
  Point alarm = kAlways;  // when to look whether it has ended
  bool is_touched = false;
  bool is_queued = false;

  [[nodiscard]] bool is_new() const { return was == kNever; }
};

class Facts : public RowMap<Fact> {
 public:
  // Lists the facts that agree in some columns.
  class Index {
   public:
    explicit Index(std::vector<std::size_t> columns)
        : columns_(std::move(columns)), firsts_(columns_.size()), key_(columns_.size()) {}

    [[nodiscard]] RowId first(const model::Value* key) const {
      const RowId list = firsts_.find(key);
      return list == kNoRow ? kNoRow : firsts_.at(list);
    }
    [[nodiscard]] RowId next(RowId fact) const { return links_[fact].next; }

   private:
    friend Facts;
    struct Link {
      RowId list = kNoRow;
      RowId previous = kNoRow;
      RowId next = kNoRow;
    };

    void add(RowId fact, const model::Value* row);
    void remove(RowId fact);

    std::vector<std::size_t> columns_;
    RowMap<RowId> firsts_;
    std::vector<Link> links_;  // by fact
    std::vector<model::Value> key_;
  };

  using RowMap::RowMap;

  // Adds it if it is absent, as one that does not hold.
  RowId find_or_add(const model::Value* row) {
    const auto [id, is_new] = add(row);
    for (std::size_t index = 0; is_new && index < indexes_.size(); ++index) indexes_[index]->add(id, row);
    return id;
  }
  void set(RowId id, Point until) {
    at(id).until = until;
    if (!std::exchange(at(id).is_touched, true)) touched_.push_back(id);
  }
  // Makes it hold until then, be that earlier or later than before.
  void put(const model::Value* row, Point until) { set(find_or_add(row), until); }
  void end_all(Point now);

  // Those that have been set since the last `settle`.
  [[nodiscard]] const std::vector<RowId>& touched() const { return touched_; }
  // Ends an evaluation. Calls `keep` with each touched fact that holds, and removes the others.
  void settle(Point now, const auto& keep) {
    for (const RowId id : touched_) {
      Fact& fact = at(id);
      fact.is_touched = false;
      if (fact.until < now) {
        remove(id);
        continue;
      }
      keep(id, fact);
      if (fact.is_new()) fact.since = now;
      fact.was = fact.until;
    }
    touched_.clear();
  }

  // It is made at the first call, and stays where it is.
  const Index& index(const std::vector<std::size_t>& columns);
  [[nodiscard]] std::size_t memory() const;

 private:
  void remove(RowId id);

  std::vector<std::unique_ptr<Index>> indexes_;
  std::vector<RowId> touched_;
};

}  // namespace semcep::reasoning
