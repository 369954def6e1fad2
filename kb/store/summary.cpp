#include "kb/store/summary.h"

#include <algorithm>

#include "kb/store/dictionary.h"

namespace semcep::kb {

StoreSummary summarize_store(const std::string& folder) {
  const auto database = Database::open(folder);
  const Transaction transaction(*database, Transaction::Mode::kRead);
  Dictionary dictionary(transaction);
  Statistics statistics(transaction);
  const auto name_of = [&](Id id) {
    const model::TermView term = dictionary.term(id);
    return (term.type == model::TermType::kBlank ? "_:" : "") + std::string(term.text);
  };
  const auto size_of = [&](Id graph) { return IndexReader(transaction, kSpo.table, graph).count({}); };

  StoreSummary summary{.format = transaction.format(),
                       .bytes = database->bytes(),
                       .terms = dictionary.end() - kFirstTerm,
                       .counts = statistics.of(kNoId)};
  for (const auto& [id, counts] : statistics.of_each_predicate())
    summary.predicates.push_back({name_of(id), counts});
  for (const Id id : named_graphs(transaction)) summary.graphs.push_back({name_of(id), size_of(id)});
  summary.unnamed_triples = summary.graphs.empty() ? summary.counts.triples : size_of(kUnnamedGraph);
  std::ranges::stable_sort(summary.predicates, std::greater(),
                           [](const auto& one) { return one.counts.triples; });
  std::ranges::stable_sort(summary.graphs, std::greater(), &StoreSummary::NamedGraph::triples);
  return summary;
}

}  // namespace semcep::kb
