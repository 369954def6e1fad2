#include "sparql/evaluate.h"

#include <algorithm>
#include <array>

#include "sparql/evaluation/context.h"
#include "sparql/evaluation/select.h"
#include "sparql/evaluation/template_filler.h"
#include "sparql/functions/call.h"

namespace semcep::sparql {
namespace {

using model::Kind;
using model::Table;
using model::TermTable;
using model::Value;

// The dataset that FROM and FROM NAMED pick from the named graphs of another (13.2).
class ChosenDataset final : public Dataset {
 public:
  ChosenDataset(const Query& query, const Dataset& whole)
      : whole_(whole), default_graph_(graphs(query.from, whole)) {
    for (const Value name : query.from_named) {
      if (whole.named_graph(name) != nullptr && !is_named(name)) names_.push_back(name);
    }
  }

  [[nodiscard]] const Graph& default_graph() const override { return default_graph_; }
  [[nodiscard]] std::vector<Value> graph_names() const override { return names_; }
  [[nodiscard]] const Graph* named_graph(Value name) const override {
    return is_named(name) ? whole_.named_graph(name) : nullptr;
  }
  [[nodiscard]] const Dataset* service(Value name) const override { return whole_.service(name); }

 private:
  static std::vector<const Graph*> graphs(const std::vector<Value>& names, const Dataset& whole) {
    std::vector<const Graph*> found;
    for (const Value name : names) {
      if (const Graph* graph = whole.named_graph(name)) found.push_back(graph);
    }
    return found;
  }

  [[nodiscard]] bool is_named(Value name) const { return std::ranges::find(names_, name) != names_.end(); }

  const Dataset& whole_;
  UnionGraph default_graph_;
  std::vector<Value> names_;
};

Context make_context(const Dataset& dataset, std::size_t width, TermTable& terms) {
  return {.terms = terms,
          .dataset = &dataset,
          .graph = &dataset.default_graph(),
          .now = call(Function::kNow, {}, {}, terms),
          .tag = static_cast<Slot>(width)};
}

Table constructed(const std::vector<TriplePattern>& patterns, const Table& solutions, TermTable& terms) {
  Table triples(3);
  for (std::size_t row = 0; row < solutions.size(); ++row) {
    TemplateFiller term(solutions[row], terms);
    for (const TriplePattern& pattern : patterns) {
      const std::array triple{term(pattern.subject), term(pattern.predicate), term(pattern.object)};
      if (triple[0].is_bound() && !triple[0].is_literal() && triple[1].kind() == Kind::kIri &&
          triple[2].is_bound())
        triples.add_row(triple);
    }
  }
  triples.remove_duplicates();
  return triples;
}

// The triples of each resource, and those of the blank nodes that they lead to.
Table described(const std::vector<Node>& nodes, const Table& solutions, const Context& context) {
  RowSet resources(1);
  const auto add = [&resources](Value term) {
    if (term.is_bound() && !term.is_literal()) resources.add(term);
  };
  for (const Node& node : nodes) {
    add(node.constant);
    for (std::size_t row = 0; node.is_variable() && row < solutions.size(); ++row)
      add(solutions[row][node.slot]);
  }
  const TriplePattern any{.subject = {0}, .predicate = {1}, .object = {2}};
  Table triples(3);
  for (std::size_t asked = 0; asked < resources.size();) {
    Table subjects(3);
    for (; asked < resources.size(); ++asked) subjects.add_row()[0] = resources.rows()[asked][0];
    Table found = context.graph->join({&any, 1}, subjects);
    for (std::size_t row = 0; row < found.size(); ++row) {
      if (found[row][2].kind() == Kind::kBlank) add(found[row][2]);
    }
    append(triples, std::move(found));
  }
  sort_rows(triples, context.terms);
  return triples;
}

QueryResult answer(const Query& query, const Dataset& dataset, TermTable& terms) {
  const Context context = make_context(dataset, query.variables.size(), terms);
  Table key(context.tag + 1, 1);
  key[0][context.tag] = tag_value(0);
  Table solutions = solve_select(context, query.select, key);

  QueryResult result{.form = query.form};
  if (query.form == Query::Form::kAsk) {
    result.rows = Table(0, solutions.empty() ? 0 : 1);
  } else if (query.form == Query::Form::kDescribe) {
    result.rows = described(query.describe, solutions, context);
  } else if (query.form == Query::Form::kConstruct) {
    if (query.select.order_by.empty()) sort_rows(solutions, terms);
    result.rows = constructed(query.construct, solutions, terms);
  } else {
    const std::vector<Slot> slots = projected_slots(query.select);
    for (const Slot slot : slots) result.columns.push_back(query.variables[slot].name);
    result.rows = columns_of(solutions, slots);
    if (query.select.order_by.empty()) sort_rows(result.rows, terms);
  }
  return result;
}

}  // namespace

std::vector<Table> evaluate(const Lookup& lookup, const Table& keys, const Dataset& dataset,
                            TermTable& terms) {
  Context context = make_context(dataset, lookup.width, terms);
  context.parameters = lookup.inputs;
  std::ranges::sort(context.parameters);
  context.fixed = context.parameters;

  Table rows = spread(keys, lookup.inputs, lookup.width + 1);
  for (std::size_t key = 0; key < rows.size(); ++key) rows[key][context.tag] = tag_value(key);
  Slots wanted = lookup.outputs;
  std::ranges::sort(wanted);
  rows = solve_for(wanted, context, lookup.pattern, std::move(rows));

  std::vector<Table> answers(keys.size(), Table(lookup.outputs.size()));
  const Table outputs = columns_of(rows, lookup.outputs);
  for (std::size_t row = 0; row < rows.size(); ++row)
    answers[rows[row][context.tag].as_integer()].add_row(outputs[row]);
  for (Table& solutions : answers) {
    solutions.remove_duplicates();
    sort_rows(solutions, terms, lookup.grouping_outputs);
  }
  return answers;
}

QueryResult evaluate(const Query& query, const Dataset& dataset, TermTable& terms) {
  if (query.from.empty() && query.from_named.empty()) return answer(query, dataset, terms);
  return answer(query, ChosenDataset(query, dataset), terms);
}

}  // namespace semcep::sparql
