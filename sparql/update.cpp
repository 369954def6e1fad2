#include "sparql/update.h"

#include <array>

#include "sparql/evaluate.h"
#include "sparql/evaluation/select.h"
#include "sparql/evaluation/template_filler.h"
#include "sparql/functions/call.h"

namespace semcep::sparql {
namespace {

using model::Kind;
using model::Table;
using model::Value;

// WITH replaces the default graph, and leaves the named ones.
class WithDataset final : public Dataset {
 public:
  WithDataset(const Dataset& whole, Value name) : whole_(whole), graph_(whole.named_graph(name)) {}

  [[nodiscard]] const Graph& default_graph() const override { return graph_ != nullptr ? *graph_ : empty_; }
  [[nodiscard]] std::vector<Value> graph_names() const override { return whole_.graph_names(); }
  [[nodiscard]] const Graph* named_graph(Value name) const override { return whole_.named_graph(name); }

 private:
  const Dataset& whole_;
  const Graph* graph_;
  UnionGraph empty_{{}};
};

bool is_resource(Value value) { return value.is_bound() && !value.is_literal(); }

Table instantiated(const std::vector<QuadPattern>& patterns, const Table& solutions,
                   model::TermTable& terms) {
  Table quads(4);
  for (std::size_t row = 0; row < solutions.size(); ++row) {
    TemplateFiller term(solutions[row], terms);
    for (const auto& [triple, graph] : patterns) {
      const std::array quad{term(triple.subject), term(triple.predicate), term(triple.object),
                            graph ? term(*graph) : Value()};
      if (is_resource(quad[0]) && quad[1].kind() == Kind::kIri && quad[2].is_bound() &&
          (!graph || is_resource(quad[3]))) {
        quads.add_row(quad);
      }
    }
  }
  return quads;
}

}  // namespace

Changes changes_of(const Update& update, const Dataset& dataset, model::TermTable& terms) {
  const Query& where = update.where;
  const QueryResult result = update.with.is_bound() && where.from.empty() && where.from_named.empty()
                                 ? evaluate(where, WithDataset(dataset, update.with), terms)
                                 : evaluate(where, dataset, terms);
  const Table solutions = spread(result.rows, projected_slots(where.select), where.variables.size());
  return {instantiated(update.deletions, solutions, terms),
          instantiated(update.insertions, solutions, terms)};
}

}  // namespace semcep::sparql
