// Contexts that are evaluated together, and the time that they take.
#pragma once

#include <functional>
#include <vector>

#include "reasoning/rules/evaluator.h"
#include "reasoning/rules/inlets.h"
#include "reasoning/rules/lowering.h"

namespace semcep::reasoning {

class Component {
 public:
  using Belief = std::pair<std::size_t, std::size_t>;  // a context and one of its predicates
  using Publish = std::function<void(Belief, std::span<const model::Value> row, bool holds)>;

  // `observed` are the beliefs of its contexts whose changes it publishes.
  Component(const Surroundings& surroundings, const patterns::Reasoner& statement,
            const std::vector<std::size_t>& contexts, const std::vector<Belief>& observed,
            model::Account& account);

  [[nodiscard]] const std::vector<Import>& imports() const { return lowered_.program.imports; }
  [[nodiscard]] Evaluator& evaluator() { return evaluator_; }
  [[nodiscard]] const Evaluator& evaluator() const { return evaluator_; }
  [[nodiscard]] std::int64_t takes() const { return takes_; }

  // Both are for a point that is evaluated next.
  void take(const Input& input, const Arrival& arrival, Point point, bool is_same_event) {
    if (inlets_.take(input, arrival, point, is_same_event)) note_arrival(point);
  }
  void receive(const Import& import, const model::Value* row, bool holds, Point point);

  [[nodiscard]] Point next_point() const { return std::min({evaluator_.next_point(), woken_, due_}); }
  // All components do the first before any does the second, so that what is due is heard at once.
  void publish_if_due(Point now, const Publish& publish);
  void evaluate(Point now, const Publish& publish);
  // All that it has published, and not taken back.
  void publish_again(const Publish& publish);

  [[nodiscard]] std::size_t memory() const;
  void mark(model::LiveTerms& live) const;
  void save(model::StateWriter& out) const;
  void restore(model::StateReader& in, Point passed);

 private:
  // The changes of one belief that have yet to be published, as weights of 1 and -1.
  struct Outbox {
    Belief belief;
    RelationId relation = 0;
    Bag under_way;  // in the running computation
    Bag waiting;    // for the next
  };

  void note_arrival(Point point) {
    woken_ = point;
    has_work_ = true;
  }
  void observe(Point now, const Publish& publish);
  void start_computation(Point now);

  Lowered lowered_;
  Evaluator evaluator_;
  Inlets inlets_;
  std::vector<Outbox> outboxes_;
  std::int64_t takes_ = 0;
  bool restarts_ = false;

  Point woken_ = kAlways;
  Point due_ = kAlways;  // the end of the running computation
  bool has_work_ = false;
};

bool has_feedback(const patterns::Rules& rules);

}  // namespace semcep::reasoning
