#pragma once

#include <memory>

#include "enrichment/selection.h"
#include "kb/knowledge.h"
#include "patterns/program.h"

namespace semcep::enrichment {

// A look-up over the knowledge and one event's graph.
struct GraphQuestion {
  const sparql::Lookup* lookup = nullptr;
  std::vector<std::size_t> columns;  // for its inputs
};

// Answers the blocks that read the graphs of one stream's events, mapped or read as RDF.
//
// The events of a mapped stream need a number that labels their blank nodes: an integer that no other event
// of the stream has. It is the last of `columns`, and the last of `attributes`. RDF streams bring their own.
class GraphTests {
 public:
  // It borrows all that is passed by reference, and the look-ups.
  GraphTests(const patterns::Stream& stream, std::vector<GraphQuestion> questions, kb::Knowledge& knowledge,
             model::TermTable& terms);
  ~GraphTests();

  // Comes before the batch's `apply`s. The solutions of the batch before are void after it.
  void begin_batch(Columns columns, std::size_t rows);
  // Keeps the events for which the question has a solution, and points them to their solutions if it has
  // outputs.
  void apply(std::size_t question, Selection& selection);
  // For a look-up that is asked for each run: the same for one event, given by all its attributes, which may
  // be of an earlier batch. `lookup` must stay where it is. Never null.
  model::SharedTable answer(const sparql::Lookup& lookup, std::span<const model::Value> key,
                            std::span<const model::Value> attributes);

  // What it has cached. Call `forget` when the knowledge changes or the caches are too large, and only
  // between batches.
  [[nodiscard]] std::size_t memory() const;
  void forget();
  void mark(model::LiveTerms& live);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace semcep::enrichment
