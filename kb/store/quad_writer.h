#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>

#include "kb/store/dictionary.h"
#include "kb/store/sorter.h"
#include "kb/store/statistics.h"
#include "rdf/reader.h"

namespace semcep::kb {

// Adds quads to a store in bulk: terms get their ids as they come, and the triples are sorted and then
// merged into each index in one pass, which also keeps the statistics.
class QuadWriter {
 public:
  // Sorted runs beyond `memory` bytes wait in `scratch_folder`.
  QuadWriter(const Transaction& transaction, std::string scratch_folder, std::size_t memory);

  // Blank nodes are shared within a document alone.
  void start_document();
  void add(const rdf::Quad& quad);
  // For quads that are partly in ids. The graph is a name or kUnnamedGraph.
  // The blank nodes in a quoted triple go by their ids here.
  Id intern(const model::TermView& term);
  void add(const Record& quad);
  // Reports the share that is done. Returns how many triples were new to the store.
  std::uint64_t finish(const std::function<void(double)>& report);
  // After `finish`. A triple counts once for each graph that it was new to.
  [[nodiscard]] std::uint64_t new_statements() const { return new_statements_; }

 private:
  // A quad whose terms wait in the dictionary. A subject that repeats is not looked up again.
  struct Staged {
    bool has_subject;
    bool has_graph;
  };

  void stage(const rdf::Quad& quad);
  void add_staged();
  void add_record(const Record& record);
  void separate_unnamed_graph();
  void index_pending();
  void merge(Sorter& sorter, const Order& order, auto on_new);

  const Transaction& transaction_;
  std::string scratch_folder_;
  std::size_t sorter_memory_;
  DictionaryWriter dictionary_;
  std::vector<Staged> staged_;
  std::string subject_;  // of the last quad, if it is an IRI
  Id subject_id_ = kNoId;
  Sorter pending_;
  bool has_named_graphs_;
  std::unordered_map<Id, Counts> gains_;
  std::uint64_t records_ = 0;
  std::uint64_t merged_ = 0;
  std::int64_t new_statements_ = 0;
  std::function<void(double)> report_;
};

}  // namespace semcep::kb
