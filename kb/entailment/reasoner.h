#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "kb/entailment/memo.h"

namespace semcep::kb::entailment {

// The knowledge under an ontology, alone or with one event. Only the default graph is entailed. Its datasets
// may be asked from several threads, which take turns.
class Reasoner {
 public:
  static constexpr std::size_t kDefaultBudget = std::size_t{64} << 20;

  // Borrows `ontology`, which may be null. What it remembers takes about `budget` bytes.
  Reasoner(const Ontology* ontology, model::TermTable& terms, std::size_t budget = kDefaultBudget);

  // Comes first, and whenever the knowledge changes. It ends the datasets that were given out.
  void set_base(Base base);

  [[nodiscard]] const sparql::Dataset& dataset() const { return *dataset_; }
  [[nodiscard]] std::unique_ptr<sparql::Dataset> with_event(const model::Table& triples);
  [[nodiscard]] model::Table with_consequences(const model::Table& triples,
                                               std::span<const sparql::TriplePattern> wanted);

  // Whether the base alone gives the same solutions.
  [[nodiscard]] bool is_plain(sparql::Pattern pattern) const;

 private:
  model::TermTable& terms_;
  std::size_t budget_;
  std::mutex mutex_;
  RuleSet rules_;
  std::optional<Memo> memo_;
  std::unique_ptr<sparql::Dataset> dataset_;
};

}  // namespace semcep::kb::entailment
