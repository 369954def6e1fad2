// What evaluation needs of the triples, wherever they are kept. All of it speaks the engine's values.
#pragma once

#include <span>
#include <vector>

#include "model/table.h"
#include "sparql/algebra.h"

namespace semcep::sparql {

// A set of triples. It is asked a table at a time, so that a remote one can answer many keys in one request.
// Several threads may ask at once. A failure throws model::DataError; it is never an empty answer.
class Graph {
 public:
  virtual ~Graph() = default;

  // Extends each row of `input` in every way that makes all of `triples` hold. They have no paths. A slot
  // that a row leaves unbound is free; the other columns are carried along. Any order of rows will do.
  [[nodiscard]] virtual model::Table join(std::span<const TriplePattern> triples,
                                          const model::Table& input) const = 0;
  // The same for a caller that reads no other slots than the `wanted` and does not count equal rows. The
  // graph may then leave the others unbound, and rows out that would differ only in those.
  [[nodiscard]] virtual model::Table join_for(std::span<const Slot> /*wanted*/,
                                              std::span<const TriplePattern> triples,
                                              const model::Table& input) const {
    return join(triples, input);
  }

  // About how many triples fit the constants of `triple` once the variables in the flagged places are known.
  [[nodiscard]] virtual double estimate(const TriplePattern& triple, bool subject_known,
                                        bool object_known) const = 0;
};

class Dataset {
 public:
  virtual ~Dataset() = default;

  [[nodiscard]] virtual const Graph& default_graph() const = 0;
  [[nodiscard]] virtual std::vector<model::Value> graph_names() const { return {}; }
  // Both are null where there is none of that name, and live as long as the dataset.
  [[nodiscard]] virtual const Graph* named_graph(model::Value /*name*/) const { return nullptr; }
  [[nodiscard]] virtual const Dataset* service(model::Value /*name*/) const { return nullptr; }
};

// Several graphs as one: a triple that two of them hold counts once, and joins cross between them.
class UnionGraph final : public Graph {
 public:
  explicit UnionGraph(std::vector<const Graph*> parts) : parts_(std::move(parts)) {}

  [[nodiscard]] model::Table join(std::span<const TriplePattern> triples,
                                  const model::Table& input) const override;
  [[nodiscard]] double estimate(const TriplePattern& triple, bool subject_known,
                                bool object_known) const override;

 private:
  std::vector<const Graph*> parts_;
};

}  // namespace semcep::sparql
