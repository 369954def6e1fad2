#include "engine/federation/conditions.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "enrichment/statistics.h"
#include "sparql/printer.h"
#include "sparql/syntax/spelling.h"

namespace semcep::engine::federation {
namespace {

using model::Kind;
using model::Value;

// Past this, listing the keys costs more than it is likely to save.
constexpr double kMostKeysToTry = 1e6;

std::string joined(std::vector<std::string> parts, std::string_view between) {
  std::erase(parts, "");
  if (parts.size() <= 1) return parts.empty() ? "" : parts.front();
  return fmt::format("({})", fmt::join(parts, fmt::format(") {} (", between)));
}

// IRI() reads the BASE of its place, which the text would lose.
bool can_be_worded(sparql::Expression filter) {
  bool can = true;
  sparql::walk(filter, {.expression = [&](const sparql::Expression& part) {
                 can &= part.op != sparql::Expression::Op::kCall || part.function != sparql::Function::kIri;
               }});
  return can;
}

// Another step's triples hold only as long as the knowledge does not change.
bool is_listable(const planner::Subgraph& subgraph) {
  return subgraph.can_list_keys && subgraph.foreign_triples == 0;
}

// None if `IN` would not find the key by its text.
std::optional<std::string> text_of_key(Value key, const model::TermTable& terms) {
  std::string text = sparql::to_sparql(key, {terms});
  const Value meaning = terms.denoted(key);
  if (meaning.kind() == Kind::kDouble && std::isnan(meaning.as_double())) return std::nullopt;
  if (key.kind() == Kind::kIri && text != fmt::format("<{}>", terms.text(key))) return std::nullopt;
  return text;
}

}  // namespace

std::string Conditions::column_name(std::size_t stream, std::size_t column) const {
  const std::vector<model::Attribute>& attributes = job_.program.streams[stream].schema.attributes;
  return column < attributes.size() ? "e." + sparql::syntax::spell_name(attributes[column].name) : "NOW()";
}

bool Conditions::may_narrow(std::size_t number, bool has_knowledge) const {
  const planner::Test& test = job_.demand.tests[number];
  const auto narrows = [&](std::size_t other) { return may_narrow(other, has_knowledge); };
  if (std::ranges::any_of(test.column_filters, can_be_worded) || (test.parent && narrows(*test.parent)))
    return true;
  if (!test.alternatives.empty()) return std::ranges::all_of(test.alternatives, narrows);
  if (!test.block || !has_knowledge) return false;
  const planner::Group& group = job_.demand.groups[test.block->group];
  const planner::Block& block = group.blocks[test.block->block];
  return block.for_all_keys || std::ranges::any_of(block.subgraphs, [&](std::size_t each) {
           return is_listable(group.subgraphs[each]);
         });
}

std::string Conditions::of(std::size_t number, kb::Knowledge* knowledge) {
  const planner::Test& test = job_.demand.tests[number];
  const sparql::PrintStyle style{job_.terms,
                                 [&](sparql::Slot slot) { return column_name(test.stream, slot); }};
  std::vector<std::string> all;
  if (test.parent) all.push_back(of(*test.parent, knowledge));
  for (const sparql::Expression& filter : test.column_filters) {
    if (can_be_worded(filter)) all.push_back(sparql::to_sparql(filter, style));
  }
  std::vector<std::string> any;
  any.reserve(test.alternatives.size());
  for (const std::size_t alternative : test.alternatives) any.push_back(of(alternative, knowledge));
  if (std::ranges::count(any, "") == 0) all.push_back(joined(std::move(any), "||"));

  if (test.block && knowledge != nullptr) {
    const BlockPlace place{test.block->group, test.block->block};
    const planner::Group& group = job_.demand.groups[place.first];
    const auto [list, is_new] = lists_.try_emplace(place);
    if (is_new && !unlisted_.contains(place))
      list->second = list_for(group, group.blocks[place.second], *knowledge);
    if (list->second.empty()) unlisted_.insert(place);
    all.push_back(list->second);
  }
  return joined(std::move(all), "&&");
}

std::string Conditions::list_for(const planner::Group& group, const planner::Block& block,
                                 kb::Knowledge& knowledge) const {
  try {
    const planner::Statistics statistics = enrichment::statistics_of(group, knowledge);
    const auto is_small = [&](std::size_t subgraph) {
      return statistics.subgraphs[subgraph].qualifying <= kMostKeysToTry;
    };
    if (block.for_all_keys) {
      const bool is_worth_asking = block.subgraphs.empty() || std::ranges::any_of(block.subgraphs, is_small);
      return is_worth_asking ? list_of_keys(group, *block.for_all_keys, knowledge) : "";
    }
    std::vector<std::string> lists;
    for (const std::size_t number : block.subgraphs) {
      const planner::Subgraph& subgraph = group.subgraphs[number];
      if (is_listable(subgraph) && is_small(number))
        lists.push_back(
            list_of_keys(group, {.pattern = subgraph.pattern(), .width = subgraph.width}, knowledge));
    }
    return joined(std::move(lists), "&&");
  } catch (const model::DataError&) {
    return {};  // an endpoint may well answer for the keys that come, and detection reports it if not
  }
}

// Each column of the key has a list of its own.
std::string Conditions::list_of_keys(const planner::Group& group, sparql::Lookup lookup,
                                     kb::Knowledge& knowledge) const {
  lookup.outputs.resize(group.key.size());
  std::iota(lookup.outputs.begin(), lookup.outputs.end(), 0);
  lookup.grouping_outputs = group.key.size();
  const model::Table keys = std::move(knowledge.ask(lookup, model::kEmptySolution).get().front());
  std::vector<std::string> lists;
  for (std::size_t column = 0; column < group.key.size(); ++column) {
    std::set<std::string> texts;
    bool is_whole = true;
    for (std::size_t row = 0; row < keys.size() && is_whole; ++row) {
      const Value key = keys[row][column];
      if (key.kind() == Kind::kBlank || key.kind() == Kind::kTriple) continue;  // no attribute is one
      const std::optional<std::string> text = key.is_bound() ? text_of_key(key, job_.terms) : std::nullopt;
      if (text) texts.insert(*text);
      is_whole = text && texts.size() <= kMostKeys;
    }
    if (is_whole)
      lists.push_back(
          fmt::format("{} IN ({})", column_name(group.stream, group.key[column]), fmt::join(texts, ", ")));
  }
  return joined(std::move(lists), "&&");
}

}  // namespace semcep::engine::federation
