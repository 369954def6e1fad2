// Keeps the relations of a program's Memories, from what each evaluation has changed.
#pragma once

#include <vector>

#include "model/state.h"
#include "reasoning/rules/calendar.h"
#include "reasoning/rules/search.h"

namespace semcep::reasoning {

class History {
 public:
  explicit History(World& world);

  // Before an evaluation.
  void bring_up_to_date();
  // After one, while its facts are still touched.
  void take_note();
  // The next point that must be evaluated for its sake.
  [[nodiscard]] Point next_point() const { return notes_.empty() ? reminders_.next() : world_.now + 1; }

  [[nodiscard]] std::size_t memory() const {
    return reminders_.memory() + rows_.capacity() * sizeof(model::Value);
  }
  void mark(model::LiveTerms& live) const { live.keep(rows_); }
  void save(model::StateWriter& out) const;
  // The facts have been restored, and `passed` is the last point that is done.
  void restore(model::StateReader& in, Point passed);

 private:
  // A fact for the next point. Its row is the next in `rows_`.
  struct Note {
    RelationId relation = 0;
    Point until = 0;
  };
  struct Reminder {
    const Memory* memory = nullptr;
    RowId fact = kNoRow;
  };

  void note(const Memory& memory, RowId fact, Point until, std::optional<Point> point = std::nullopt);
  void note_change(const Memory& memory, RowId id);
  void remind(const Reminder& reminder);

  World& world_;
  std::vector<bool> feeds_itself_;  // by relation
  std::vector<Note> notes_;
  std::vector<model::Value> rows_;
  Calendar<Reminder> reminders_;
};

}  // namespace semcep::reasoning
