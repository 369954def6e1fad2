#include "reasoning/queries/scans.h"

#include <algorithm>
#include <set>

#include "kb/knowledge.h"

namespace semcep::reasoning {
namespace {

using sparql::Node;
using sparql::Pattern;
using sparql::TriplePattern;

const TriplePattern kAnyTriple{{0}, {1}, {2}};

}  // namespace

Mapped Scans::mapped(std::size_t window) const {
  return {windows_[window].mapping(),
          surroundings_.program.streams[windows_[window].stream()].schema.attributes.size()};
}

// An estimate of none is not trusted.
bool Scans::is_known(TriplePattern triple) const {
  if (estimate(triple) > 0) return true;
  Slot slot = 0;
  for (Node* node : {&triple.subject, &triple.predicate, &triple.object}) {
    if (node->is_variable()) node->slot = slot++;
  }
  return !known_.join({&triple, 1}, model::Table(3, 1)).empty();
}

// The columns of a statement's rows may hold the nodes of another window's events.
bool Scans::can_form_stars(std::size_t graph) const {
  const std::vector<std::size_t>& windows = query_.graphs[graph].windows;
  return windows.size() == 1 || std::ranges::none_of(windows, [&](std::size_t window) {
           return surroundings_.program.streams[windows_[window].stream()].producer.has_value();
         });
}

std::vector<Leaf> Scans::leaves_of(std::size_t graph, const std::vector<TriplePattern>& triples) {
  std::vector<Mapped> streams;
  for (const std::size_t window : query_.graphs[graph].windows) streams.push_back(mapped(window));
  const bool has_columns =
      !query_.graphs[graph].holds_times && std::ranges::all_of(streams, &Mapped::mapping);

  std::vector<Leaf> leaves;
  std::vector<TriplePattern> on_columns;
  std::vector<bool> may_be_known;
  for (const TriplePattern& triple : triples) {
    const auto never_fits = [&](const Mapped& stream) { return fits_of({triple}, stream)->empty(); };
    const bool may_be_static = graph == 0 && is_known(triple);
    if (!has_columns || surroundings_.knowledge.entails_for({.triples = {triple}})) {
      leaves.push_back({{{triple}, may_be_static}, graph});
    } else if (may_be_static && std::ranges::all_of(streams, never_fits)) {
      leaves.push_back({{{triple}, true}, graph, false, false});
    } else if (!can_form_stars(graph)) {
      leaves.push_back({{{triple}, may_be_static}, graph, true});
    } else {
      on_columns.push_back(triple);
      may_be_known.push_back(may_be_static);
    }
  }
  for (Star& star : stars_of(on_columns, may_be_known, streams))
    leaves.push_back({std::move(star), graph, true});
  return leaves;
}

Relation Scans::scan(const Leaf& leaf, const Slots& needed) {
  Relation found = leaf.is_on_columns ? scan_columns(leaf, needed) : scan_triples(leaf);
  found.certain = found.slots();
  return found;
}

Relation Scans::triples_of(std::size_t graph, std::span<const TriplePattern> wanted) {
  const patterns::WindowGraph& spec = query_.graphs[graph];
  if (spec.holds_times) wanted = {&kAnyTriple, 1};
  for (const std::size_t window : spec.windows) windows_[window].triples(wanted);
  if (const auto known = triples_.find(graph); known != triples_.end()) return known->second;

  std::vector<Relation> parts;
  for (const std::size_t window : spec.windows) {
    Relation part = builder_.source(windows_[window].triples({}), {"subject", "predicate", "object", "time"});
    if (!parts.empty()) part.columns = parts.front().columns;
    parts.push_back(builder_.described(part, {"triples", query_.windows[window].text}));
  }
  Relation all = parts.size() == 1 ? parts.front() : builder_.unite(parts, parts.front().slots());
  return triples_[graph] = spec.holds_times ? times_in(all) : all;
}

Relation Scans::times_in(const Relation& triples) {
  const std::vector<Slot>& columns = triples.columns;
  const Relation quoted =
      builder_.extend(triples, builder_.new_slot(),
                      sparql::make_call(sparql::Function::kTriple,
                                        {sparql::make_variable(columns[0]), sparql::make_variable(columns[1]),
                                         sparql::make_variable(columns[2])}));
  const auto timed = [&](std::size_t column, std::string_view property) {
    return Rewriting{.output = {{column}, {.constant = builder_.terms().iri(property)}, {3}},
                     .bound = {column}};
  };
  return builder_.rewrite(quoted, {columns[0], columns[1], columns[2]},
                          {timed(0, sparql::kAt), timed(4, sparql::kAt), timed(4, patterns::kAssertedAt)});
}

Relation Scans::scan_triples(const Leaf& leaf) {
  const TriplePattern& triple = leaf.triples.front();
  const Relation all = triples_of(leaf.graph, leaf.triples);
  Relation found;
  Rewriting way;
  for (const auto& [column, node] :
       {std::pair(1U, triple.predicate), {0U, triple.subject}, {2U, triple.object}}) {
    if (!node.is_variable()) {
      way.same.push_back({{column}, {.constant = node.constant}});
    } else if (found.has(node.slot)) {
      way.same.push_back({{column}, way.output[found.column_of(node.slot)]});
    } else {
      found.columns.push_back(node.slot);
      way.output.push_back({column});
    }
  }
  return builder_.described(builder_.distinct(builder_.rewrite(all, found.columns, {way})),
                            {"match", builder_.text_of(Pattern{.triples = leaf.triples}), {all.step}});
}

// A solution is met once if it has a node of its event, which only one fit and one window can give it.
Relation Scans::scan_columns(const Leaf& leaf, const Slots& needed) {
  const std::vector<std::size_t>& windows = query_.graphs[leaf.graph].windows;
  std::vector<std::vector<Fit>> fits;
  std::set<std::size_t> streams;
  bool is_unique = true;
  for (const std::size_t window : windows) {
    const std::vector<Fit>& own = fits.emplace_back(*fits_of(leaf.triples, mapped(window)));
    const auto is_own_node = [&](const auto& binding) { return mapped(window).is_own_node(binding.second); };
    is_unique &= own.empty() || (own.size() == 1 && std::ranges::any_of(own.front().bindings, is_own_node) &&
                                 streams.insert(windows_[window].stream()).second);
  }

  const Pattern star{.triples = leaf.triples};
  const Slots columns = is_unique ? sparql::common(sparql::mentioned(star), needed) : sparql::mentioned(star);
  std::vector<Relation> parts;
  for (std::size_t index = 0; index < windows.size(); ++index) {
    if (fits[index].empty() && (!parts.empty() || index + 1 < windows.size())) continue;
    const std::string verdict = fits[index].empty() ? ", whose mapping never gives this" : "";
    parts.push_back(builder_.described(
        rewritten(windows[index], fits[index], columns),
        {"columns", builder_.text_of(star) + " of " + query_.windows[windows[index]].text + verdict}));
  }
  const Relation all = builder_.unite(parts, columns);
  return is_unique ? all : builder_.distinct(all);
}

Relation Scans::rewritten(std::size_t number, const std::vector<Fit>& fits, const Slots& columns) {
  Window& window = windows_[number];
  const Mapped stream = mapped(number);
  Relation events = builder_.source(window.events(), std::vector<std::string>(stream.attributes + 1));
  std::map<Slot, std::size_t> node_columns;
  const auto cell_of = [&](const Node& node) -> Cell {
    if (!node.is_variable()) return {.constant = node.constant};
    if (!stream.is_own_node(node)) return {node.slot};
    const auto [known, is_new] = node_columns.try_emplace(node.slot, events.columns.size());
    if (is_new) {
      events = builder_.extend(events, builder_.new_slot(),
                               [&window, index = node.slot - stream.attributes](const model::Value* event) {
                                 return window.node_of(event, index);
                               });
    }
    return {known->second};
  };
  std::vector<Rewriting> ways;
  for (const Fit& fit : fits) {
    Rewriting& way = ways.emplace_back(Rewriting{.bound = {fit.bound.begin(), fit.bound.end()}});
    for (const auto& [left, right] : fit.same) way.same.emplace_back(cell_of(left), cell_of(right));
    for (const Slot slot : columns) way.output.push_back(cell_of(fit.bindings.at(slot)));
  }
  return builder_.rewrite(events, columns, std::move(ways));
}

}  // namespace semcep::reasoning
