#pragma once

#include <span>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "enrichment/graphs/sensitivity.h"
#include "kb/knowledge.h"
#include "patterns/event_graphs.h"
#include "sparql/compiled_expression.h"

namespace semcep::enrichment {

// One look-up's answers. Events share one if they have the same shape and the same mentioned terms, and
// differ only in new terms that the look-up and the rules cannot tell apart (sensitivity.h). The first of
// them is evaluated, and the others put their own new terms in its solutions.
class AnswerCache {
 public:
  // It borrows all but `sensitivity`, which is that of the look-up and the rules.
  AnswerCache(const sparql::Lookup& lookup, const Sensitivity& sensitivity, patterns::EventGraphs& graphs,
              kb::Knowledge& knowledge, model::TermTable& terms);

  // If not, the fillers need not be classified.
  [[nodiscard]] bool shares_answers() const { return reach_ != Sensitivity::Reach::kAllTerms; }

  // `fillers` are the event's, then the look-up's inputs. The result is valid until the next call.
  const model::SharedTable& answer(const patterns::EventGraph& event, std::span<patterns::Filler> fillers);

  [[nodiscard]] std::size_t memory() const { return memory_; }
  void forget();
  void mark(model::LiveTerms& live) const;

 private:
  using Key = std::vector<std::uint64_t>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const;
  };
  struct CompiledProbe {
    sparql::CompiledExpression condition;
    bool reads_names;
  };
  // A cell of the solutions that is a new term: a filler, or past them a blank node.
  struct Hole {
    std::size_t row;
    std::size_t column;
    std::size_t node;
  };
  struct Answer {
    model::SharedTable solutions;
    std::vector<Hole> holes;
    std::vector<model::Value> key_terms;
  };

  [[nodiscard]] bool is_new(const patterns::Filler& filler, const patterns::Shape& shape,
                            bool may_repeat) const;
  bool make_key(const patterns::EventGraph& event, std::span<patterns::Filler> fillers);
  bool add_repetition(std::span<patterns::Filler> earlier, patterns::Filler& filler);
  void add_outcomes(model::Value term);
  model::Table evaluate(const patterns::EventGraph& event, std::span<patterns::Filler> fillers);
  Answer witness(const patterns::EventGraph& event, std::span<patterns::Filler> fillers);
  model::Table filled(const Answer& answer, const patterns::EventGraph& event,
                      std::span<patterns::Filler> fillers);

  const sparql::Lookup& lookup_;
  patterns::EventGraphs& graphs_;
  kb::Knowledge& knowledge_;
  model::TermTable& terms_;
  Sensitivity::Reach reach_;
  std::vector<CompiledProbe> probes_;
  bool probes_names_ = false;

  boost::unordered_flat_map<Key, Answer, KeyHash> answers_;
  std::size_t memory_ = 0;
  Key key_;
  std::vector<std::size_t> new_fillers_;  // of the event that `key_` is for
  model::SharedTable latest_;
};

}  // namespace semcep::enrichment
