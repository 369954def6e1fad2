#pragma once

#include <optional>
#include <span>

#include <boost/unordered/unordered_flat_set.hpp>

#include "kb/knowledge.h"
#include "patterns/event_graphs.h"

namespace semcep::enrichment {

// Tells the terms that the knowledge, the ontology or a look-up mentions from those that are new. It may
// take a new one for mentioned, which only costs time, and never errs the other way.
//
// It asks the knowledge about a batch of terms at a time. Once that has cost about as much as reading all of
// a small knowledge would, it does so and asks no more.
class MentionedTerms {
 public:
  MentionedTerms(const kb::Knowledge& knowledge, model::TermTable& terms)
      : knowledge_(knowledge), terms_(terms) {}

  void add_constants(std::span<const model::Value> constants);
  // Sets `is_mentioned`.
  void classify(std::span<patterns::Filler> fillers);

  [[nodiscard]] std::size_t memory() const;
  // All but the constants.
  void forget();

 private:
  using Fingerprints = boost::unordered_flat_set<std::uint64_t>;
  using Terms = boost::unordered_flat_set<model::Value, model::ValueHash>;

  [[nodiscard]] bool is_known(const patterns::Filler& filler) const;
  void ask_about(std::span<patterns::Filler> fillers);
  [[nodiscard]] bool reading_all_pays();
  void read_all();
  void ask_in_place(std::size_t place, Terms& open);

  const kb::Knowledge& knowledge_;
  model::TermTable& terms_;
  Fingerprints constants_;
  Fingerprints in_knowledge_;
  bool has_all_ = false;
  Terms absent_;  // good for one epoch
  std::uint64_t epoch_ = 0;
  std::size_t asked_ = 0;
  std::optional<double> triple_count_;
};

}  // namespace semcep::enrichment
