#include "sparql/evaluation/triples.h"

#include <array>

#include "sparql/evaluation/join_order.h"
#include "sparql/evaluation/paths.h"

namespace semcep::sparql {
namespace {

using model::Table;
using model::Value;

Slots ends_of(const TriplePattern& triple) {
  return mentioned(TriplePattern{triple.subject, {}, triple.object});
}

// All rows of `ends` leave the same ends unbound, which are free.
Table pairs_for(const Path& path, const Table& ends, const Graph& graph) {
  std::array<RowSet, 2> terms{RowSet(1), RowSet(1)};
  std::array<PathEnds, 2> given;
  for (const std::size_t side : {0, 1}) {
    if (!ends[0][side].is_bound()) continue;
    for (std::size_t row = 0; row < ends.size(); ++row) terms.at(side).add(ends[row][side]);
    given.at(side) = terms.at(side).rows().cells();
  }
  return path_pairs(path, given[0], given[1], graph);
}

// Between two variables, a path of no steps matches only the nodes of the graph (18.4), even if something
// else has bound one of them already. A term that the path leads to or from another is such a node.
void drop_strangers(Table& pairs, const Graph& graph) {
  RowSet linked(1);
  for (std::size_t row = 0; row < pairs.size(); ++row) {
    if (pairs[row][0] == pairs[row][1]) continue;
    for (const Value term : pairs[row]) linked.add(term);
  }
  RowSet doubtful(1);
  for (std::size_t row = 0; row < pairs.size(); ++row) {
    if (!linked.find(pairs[row][0])) doubtful.add(pairs[row][0]);
  }
  const RowSet nodes = graph_nodes(doubtful.rows().cells(), graph);
  keep_rows(pairs, [&](std::size_t row) { return linked.find(pairs[row][0]) || nodes.find(pairs[row][0]); });
}

// `nodes` are the slots that are known to hold nodes of the graph.
Table join_path(const Context& context, const TriplePattern& triple, const Slots& nodes, const Table& input) {
  const Slots slots = ends_of(triple);
  const bool needs_nodes = triple.subject.is_variable() && triple.object.is_variable() &&
                           may_be_empty(*triple.path) && common(slots, united(nodes, context.fixed)).empty();
  Table result(input.width());
  for (const Shape& shape : shapes_of(input, slots)) {
    Table ends(2);
    for (const std::size_t row : shape.rows) {
      const auto term = [&](const Node& node) {
        return node.is_variable() ? input[row][node.slot] : node.constant;
      };
      ends.add_row(std::array{term(triple.subject), term(triple.object)});
    }
    Table pairs = pairs_for(*triple.path, ends, *context.graph);
    if (needs_nodes && !shape.bound.empty()) drop_strangers(pairs, *context.graph);
    for_each_compatible(ends, pairs, [&](std::size_t row, std::size_t pair) {
      const std::span<Value> solution = result.add_row(input[shape.rows[row]]);
      const auto bind = [&](const Node& node, Value term) {
        return !node.is_variable() || unify(solution[node.slot], term);
      };
      if (!bind(triple.subject, pairs[pair][0]) || !bind(triple.object, pairs[pair][1]))
        result.truncate(result.size() - 1);
    });
  }
  return result;
}

}  // namespace

Table solve_triples(const Context& context, const Pattern& pattern, Table input, const Slots* wanted) {
  require_parameters(context, mentioned(pattern), input);
  if (input.empty()) return input;
  // A plain triple will drop whatever is no node in its ends, even if it comes after the path.
  Slots nodes;
  for (const TriplePattern& triple : pattern.triples) {
    if (triple.path == nullptr || !may_be_empty(*triple.path)) nodes = united(nodes, ends_of(triple));
  }
  std::vector<TriplePattern> request;
  const auto send = [&] {
    if (!request.empty() && !input.empty()) input = context.graph->join(request, input);
    request.clear();
  };
  for (const TriplePattern* triple : join_order(pattern.triples, bound_everywhere(input), *context.graph)) {
    if (triple->path == nullptr) {
      request.push_back(*triple);
    } else {
      send();
      input = join_path(context, *triple, nodes, input);
    }
  }
  if (wanted != nullptr && !request.empty() && !input.empty())
    return context.graph->join_for(*wanted, request, input);
  send();
  return input;
}

}  // namespace semcep::sparql
