// Puts the subgraphs and blocks of one group to the knowledge, in each way of access.
#pragma once

#include <future>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "enrichment/key_index.h"
#include "kb/knowledge.h"
#include "planner/cost.h"
#include "sparql/compiled_expression.h"

namespace semcep::enrichment {

// Throws model::DataError if one of the columns, which `user` joins across events, has an endpoint's blank
// node.
void require_lasting(const model::Table& solutions, std::span<const std::size_t> columns,
                     const std::string& user, const kb::Knowledge& knowledge);

// Each call adds what it takes of the knowledge to `work`.
class Questions {
 public:
  Questions(const planner::Group& group, kb::Knowledge& knowledge, model::TermTable& terms);

  // For each key, a bit for each of the subgraphs that holds. They are at most planner::kSubgraphsPerRequest.
  std::vector<std::uint32_t> test(std::span<const std::size_t> subgraphs, planner::Access access,
                                  const model::Table& keys, planner::Work& work);

  // The solutions of a block for each key, null where it has none. `get` must be called before the next
  // `forget`.
  class Answer {
   public:
    std::vector<model::SharedTable> get(planner::Work& work);

   private:
    friend Questions;
    Questions* questions_ = nullptr;
    const planner::Block* block_ = nullptr;
    std::future<std::vector<model::Table>> asked_;
    std::vector<model::SharedTable> known_;
  };
  Answer solve(std::size_t block, planner::Access access, const model::Table& keys, planner::Work& work);

  // The source could not give all rows of a prefetch, so it is asked for the keys at hand instead.
  [[nodiscard]] bool prefetch_was_refused() const { return prefetch_was_refused_; }
  // Drops what has been prefetched.
  void forget();
  void mark(model::LiveTerms& live) const;

 private:
  // A subgraph that leaves its last test to be made here, on the value that it fetches.
  struct Opened {
    sparql::Pattern pattern;
    std::vector<sparql::CompiledExpression> checks;
  };
  struct Prefetched {
    KeyIndex index;
    std::vector<model::SharedTable> solutions;
  };

  [[nodiscard]] Opened open(const planner::Subgraph& subgraph, model::TermTable& terms) const;
  const sparql::Lookup& lookup_of(std::span<const std::size_t> subgraphs, planner::Access access);
  bool passes_checks(const Opened& opened, std::span<const model::Value> key, model::Value value);
  // These three give nothing where the source refuses.
  const Prefetched* keys_passing(std::size_t subgraph, planner::Work& work);
  const Prefetched* all_solutions(std::size_t block, planner::Work& work);
  std::optional<Prefetched> prefetch(const sparql::Lookup& lookup, std::size_t triples, planner::Work& work);
  void count_traffic(planner::Work& work);

  const planner::Group& group_;
  kb::Knowledge& knowledge_;
  // Beyond the slots of every subgraph: which one a row answers, and the value that it fetched.
  sparql::Slot tag_slot_;
  sparql::Slot value_slot_;
  std::vector<Opened> opened_;
  std::map<std::pair<std::vector<std::size_t>, planner::Access>, sparql::Lookup> lookups_;
  std::map<std::size_t, std::optional<Prefetched>> prefetched_subgraphs_;
  std::map<std::size_t, std::optional<Prefetched>> prefetched_blocks_;
  bool prefetch_was_refused_ = false;
  kb::Traffic counted_;
  std::vector<model::Value> row_;
};

}  // namespace semcep::enrichment
