#include "kb/store/dump.h"

#include "kb/store/dictionary.h"
#include "model/quoted_triple.h"

namespace semcep::kb {
namespace {

// The terms of one place of the quads, which often repeat.
class Place {
 public:
  explicit Place(const Transaction& transaction) : dictionary_(transaction) {}

  const model::TermView& term(Id id) {
    if (id == id_) return term_;
    id_ = id;
    term_ = dictionary_.term(id);
    // The stored label is unique within its file alone.
    if (term_.type == model::TermType::kBlank) term_.text = label_ = 'n' + std::to_string(id);
    if (term_.type == model::TermType::kTriple)
      term_ = model::relabelled(
          term_, [](std::string_view part) { return std::string("n").append(part); }, label_);
    return term_;
  }

 private:
  Dictionary dictionary_;
  Id id_ = kNoId;
  model::TermView term_;
  std::string label_;
};

}  // namespace

void dump_store(const std::string& folder, Graphs graphs, const rdf::QuadSink& sink) {
  const auto database = Database::open(folder);
  const Transaction transaction(*database, Transaction::Mode::kRead);
  Place subjects(transaction);
  Place predicates(transaction);
  Place objects(transaction);
  Place names(transaction);
  const auto dump = [&](Id graph) {
    IndexReader(transaction, kSpo.table, graph).scan({}, [&](const Triple& triple) {
      rdf::Quad quad{subjects.term(triple[0]), predicates.term(triple[1]), objects.term(triple[2])};
      if (graph >= kFirstTerm) quad.graph = names.term(graph);
      sink(quad);
    });
  };
  if (graphs == Graphs::kMerged) return dump(kUnionGraph);
  dump(unnamed_graph(transaction));
  for (const Id graph : named_graphs(transaction)) dump(graph);
}

}  // namespace semcep::kb
