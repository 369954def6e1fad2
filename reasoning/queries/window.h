#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "patterns/event_graphs.h"
#include "patterns/query.h"
#include "reasoning/dataflow/delta.h"
#include "reasoning/queue.h"
#include "reasoning/reasoner.h"

namespace semcep::reasoning {

// Where changes go into a dataflow. It has them worked off whenever enough have come.
struct Intake {
  std::uint32_t step = 0;
  std::size_t room = 1;
  std::function<void()> work_off;  // sets the two anew

  void count_one() {
    if (--room == 0) work_off();
  }
};

// The events of one window of a query, those that it holds and those that it has yet to take in. As it moves,
// it tells what enters and leaves, as events or as triples, or both.
class Window {
 public:
  Window(const patterns::QueryWindow& spec, const patterns::Source& source, const Surroundings& surroundings,
         model::Account& account);

  // For planning. Null unless its graph is that of whole events of one mapped stream.
  [[nodiscard]] const patterns::GraphMapping* mapping() const;
  [[nodiscard]] std::size_t stream() const { return feeds_.front().stream; }
  // With a mapping: each event's attributes and its number.
  const Delta& events();
  [[nodiscard]] model::Value node_of(const model::Value* event, std::size_t node);
  // Each triple with the time of its event. Of those that are entailed, it has the ones that fit `wanted`.
  const Delta& triples(std::span<const sparql::TriplePattern> wanted);
  // Forgets what has been asked for.
  void begin_plan();
  // Tells all that it holds to a new dataflow.
  void replay(Intake& intake);

  void add(const Input& input, const Arrival& arrival);
  // Takes in all that has been added, and lets go what is too old at `time`. Returns whether anything moved.
  bool move_to(model::Time time, Intake& intake);
  void clear_changes();

  [[nodiscard]] const sparql::WindowSize& size() const { return spec_.size; }
  [[nodiscard]] bool is_empty() const { return begin_ == end_; }
  [[nodiscard]] bool has_events() const { return !log_.empty(); }
  [[nodiscard]] bool has_waiting_events() const { return end_ < total_; }
  // Whether events wait that it will not hold at `time`, and enough of them to move there early.
  [[nodiscard]] bool hoards(model::Time time) const {
    if (size().unit != sparql::WindowSize::Unit::kTime) return (total_ - end_) / 4 > size().length;
    return has_waiting_events() && log_[end_ - begin_].time < model::shifted(time, -size().length);
  }
  // Of all that it has.
  [[nodiscard]] model::Time oldest() const { return log_.front().time; }
  [[nodiscard]] model::Time newest() const { return log_.back().time; }

  [[nodiscard]] std::size_t memory() const;
  void mark(model::LiveTerms& live) const;
  void save(model::StateWriter& out) const;
  // `replay` has to follow.
  void restore(model::StateReader& in);

 private:
  struct Feed {
    std::size_t stream = 0;
    std::size_t attributes = 0;
    patterns::EventGraphs graphs;
  };
  // The window counts items, which are triples under TRIPLES and else events.
  struct Logged {
    model::Time time = 0;
    std::int64_t first_item = 0;
    std::int64_t first_triple = 0;
    std::uint32_t entailed = 0;  // these come first among its triples, and are no items
    std::uint32_t feed = 0;
  };

  [[nodiscard]] bool counts_triples() const { return spec_.size.unit == sparql::WindowSize::Unit::kTriples; }
  [[nodiscard]] bool builds_triples() const { return gives_triples_ || counts_triples(); }
  [[nodiscard]] std::size_t event_of(std::int64_t item) const;
  [[nodiscard]] std::int64_t triple_of(std::int64_t item) const;
  [[nodiscard]] std::int64_t triples_end() const;
  std::size_t build_triples(std::size_t event);
  void tell(std::int64_t begin, std::int64_t end, std::int64_t weight, Intake& intake);
  void drop_old_events();

  const patterns::QueryWindow& spec_;
  Surroundings surroundings_;
  std::vector<Feed> feeds_;
  std::size_t width_ = 0;  // of an event's row

  Queue<Logged> log_;
  Queue<model::Value> rows_;
  Queue<model::Value> triples_;
  std::int64_t first_triple_ = 0;  // the number of the first in `triples_`
  std::int64_t begin_ = 0;         // it holds the items from here to `end_`
  std::int64_t end_ = 0;
  std::int64_t total_ = 0;

  bool gives_events_ = false;
  bool gives_triples_ = false;
  std::vector<sparql::TriplePattern> entailed_;
  Delta event_changes_;
  Delta triple_changes_;
  std::vector<patterns::Filler> fillers_;
  model::Table graph_{3};
};

}  // namespace semcep::reasoning
