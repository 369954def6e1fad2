#include "sparql/evaluation/join_order.h"

#include <algorithm>
#include <limits>

namespace semcep::sparql {
namespace {

// Guesses, for what the graph cannot estimate.
constexpr double kStepsOfClosure = 10;
constexpr double kTestOfPath = 2;  // after plain triples that hold once, which can then share a request
constexpr double kWholeGraph = 1e12;

bool is_known(const Node& node, const Slots& known) {
  return !node.is_variable() || contains(known, node.slot);
}

// One end of a path, or of a part of it.
struct End {
  Node node;
  bool known = false;
};

double fan_out(const Path& path, const End& from, const End& to, const Graph& graph) {
  const Node middle{.slot = std::max(from.node.is_variable() ? from.node.slot : 0,
                                     to.node.is_variable() ? to.node.slot : 0) +
                            1};
  double rows = 0;
  switch (path.op) {
    case Path::Op::kLink:
      return graph.estimate({from.node, {.constant = path.iri}, to.node}, from.known, to.known);
    case Path::Op::kNegated: return graph.estimate({from.node, middle, to.node}, from.known, to.known);
    case Path::Op::kInverse: return fan_out(path.parts.front(), to, from, graph);
    case Path::Op::kAlternative:
      for (const Path& part : path.parts) rows += fan_out(part, from, to, graph);
      return rows;
    case Path::Op::kSequence:
      return kStepsOfClosure * (to.known ? fan_out(path.parts.back(), {middle}, to, graph)
                                         : fan_out(path.parts.front(), from, {middle}, graph));
    default:
      if (path.op != Path::Op::kOneOrMore && !from.known && !to.known) return kWholeGraph;
      return 1 + kStepsOfClosure * fan_out(path.parts.front(), from, to, graph);
  }
}

double fan_out(const TriplePattern& triple, const Slots& known, const Graph& graph) {
  const End from{triple.subject, is_known(triple.subject, known)};
  const End to{triple.object, is_known(triple.object, known)};
  if (triple.path == nullptr) return graph.estimate(triple, from.known, to.known);
  return from.known && to.known ? kTestOfPath : fan_out(*triple.path, from, to, graph);
}

double fan_out(const Pattern& pattern, const Slots& known, const Graph& graph) {
  using Op = Pattern::Op;
  const auto is_connected = [&] { return !common(in_scope(pattern), known).empty(); };
  double rows = pattern.op == Op::kUnion ? 0 : std::numeric_limits<double>::infinity();
  switch (pattern.op) {
    case Op::kBgp:
      for (const TriplePattern& triple : pattern.triples) {
        // A triple without variables says nothing about how many solutions there are.
        if (!mentioned(triple).empty()) rows = std::min(rows, fan_out(triple, known, graph));
      }
      return mentioned(pattern).empty() ? 1 : rows;
    case Op::kValues: return is_connected() ? 1 : static_cast<double>(pattern.rows.size());
    case Op::kUnion:
      for (const Pattern& child : pattern.children) rows += fan_out(child, known, graph);
      return rows;
    case Op::kJoin:
      for (const Pattern& child : pattern.children) rows = std::min(rows, fan_out(child, known, graph));
      return rows;
    case Op::kSelect: {
      const Select& select = pattern.select.front();
      if (select.grouped && select.group_by.empty()) return 1;
      return std::min(fan_out(select.where, known, graph),
                      select.limit ? static_cast<double>(*select.limit) : rows);
    }
    case Op::kService:
      if (!is_known(pattern.name, known)) return rows;  // something else has to name it first
      [[fallthrough]];
    case Op::kGraph: return is_connected() ? kStepsOfClosure : kWholeGraph;
    default: return fan_out(pattern.children.front(), known, graph);
  }
}

Slots binds(const TriplePattern& triple) { return mentioned(triple); }
Slots binds(const Pattern& pattern) { return always_bound(pattern); }

template <typename Part>
std::vector<const Part*> greedy_order(const std::vector<Part>& parts, Slots known, const Graph& graph) {
  struct Candidate {
    const Part* part;
    Slots slots;
    double rows;
  };
  if (parts.size() == 1) return {&parts.front()};
  std::vector<Candidate> waiting;
  waiting.reserve(parts.size());
  for (const Part& part : parts) waiting.push_back({&part, mentioned(part), fan_out(part, known, graph)});

  std::vector<const Part*> order;
  while (!waiting.empty()) {
    const auto best = std::ranges::min_element(waiting, {}, &Candidate::rows);
    order.push_back(best->part);
    waiting.erase(best);
    const Slots learned = without(binds(*order.back()), known);
    known = united(known, learned);
    for (Candidate& candidate : waiting) {
      if (waiting.size() > 1 && !common(candidate.slots, learned).empty())
        candidate.rows = fan_out(*candidate.part, known, graph);
    }
  }
  return order;
}

}  // namespace

std::vector<const TriplePattern*> join_order(const std::vector<TriplePattern>& triples, Slots known,
                                             const Graph& graph) {
  return greedy_order(triples, std::move(known), graph);
}

std::vector<const Pattern*> join_order(const std::vector<Pattern>& patterns, Slots known,
                                       const Graph& graph) {
  return greedy_order(patterns, std::move(known), graph);
}

}  // namespace semcep::sparql
