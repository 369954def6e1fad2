// Evaluates a PlainProgram at the points at which something may change.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include "reasoning/rules/deriver.h"
#include "reasoning/rules/history.h"

namespace semcep::reasoning {

class Evaluator {
 public:
  // It borrows all but the name, which is for messages.
  Evaluator(const PlainProgram& program, std::string name, model::Duration clock,
            const Surroundings& surroundings, model::Account& account);

  // Its facts that are not derived may be set for the point that is evaluated next.
  [[nodiscard]] World& world() { return world_; }
  void begin(Point start);
  // The next point at which something changes by itself.
  [[nodiscard]] Point next_point() const { return std::min({wake_, alarms_.next(), history_.next_point()}); }
  // `observe` is called while the facts that may have changed are touched.
  void evaluate(Point now, const std::function<void()>& observe);

  // `next` is the first point that has not passed.
  void follow_knowledge(Point next);
  void end_round();

  [[nodiscard]] std::vector<OutlineStep> outline() const;
  [[nodiscard]] std::size_t memory() const;
  void mark(model::LiveTerms& live) const;
  void save(model::StateWriter& out) const;
  void restore(model::StateReader& in, Point passed);

 private:
  struct Alarm {
    std::uint32_t relation = 0;
    RowId fact = 0;
  };

  void set_alarm(RelationId relation, RowId id);
  void ring(Alarm alarm);
  void set_clock();
  [[nodiscard]] bool has_news() const;
  void choose_answer_set();
  void change_stores();
  void settle();
  [[nodiscard]] bool is_saved(RelationId relation) const;

  std::string name_;
  model::Duration clock_;
  World world_;
  std::deque<Clause> suppositions_;
  std::deque<Deriver> derivers_;
  History history_;
  Calendar<Alarm> alarms_;
  bool needs_solver_ = false;
  bool reads_knowledge_ = false;
  bool reads_clock_ = false;

  Point wake_ = kAlways;
  bool must_restart_ = true;
  bool has_answer_ = true;
  std::uint64_t version_ = 0;         // of the knowledge
  std::vector<std::uint64_t> begun_;  // facts so far, by relation
};

}  // namespace semcep::reasoning
