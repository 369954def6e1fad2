#pragma once

#include <memory>

#include "enrichment/history.h"
#include "enrichment/options.h"
#include "enrichment/selection.h"
#include "kb/knowledge.h"
#include "model/batch.h"
#include "model/event_view.h"

namespace semcep::enrichment {

class MovingAggregate;

// Decides every test of a Demand for the events of a batch. A look-up that fails throws; it is never a "no".
class Enricher {
 public:
  // It borrows all that is passed by reference.
  Enricher(const patterns::Program& program, const planner::Demand& demand, Options options,
           kb::Knowledge& knowledge, model::TermTable& terms);
  ~Enricher();

  // Follows a change of the knowledge, and brings the caches back within their size. Selections are void
  // after it.
  void begin_round();
  // Fills the batch's computed attributes, and the selections of the stream's tests.
  void enrich(std::size_t stream, model::EventBatch& batch);
  // From now on it is filled for each batch, and stays where it is.
  [[nodiscard]] const Selection& selection(std::size_t test);
  // The size of a selection that has been asked for.
  [[nodiscard]] std::size_t selected(std::size_t test) const;

  // For a look-up whose key is known only during detection. `lookup` must stay where it is.
  // It may read the graph of `event`.
  model::SharedTable answer(const sparql::Lookup& lookup, std::span<const model::Value> key,
                            const model::EventView& event);

  [[nodiscard]] const GroupHistory& history(std::size_t group) const;
  void mark(model::LiveTerms& live);

  // The only state that is no cache: the moving aggregates of a stream, and the number of its events so far.
  [[nodiscard]] std::vector<MovingAggregate*> moving_aggregates(std::size_t stream);
  void set_events(std::size_t stream, std::int64_t events);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace semcep::enrichment
