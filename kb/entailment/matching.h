// Between a query's triples, whose variables are slots of a row, and patterns of terms.
#pragma once

#include <algorithm>
#include <span>

#include "kb/entailment/triple_index.h"
#include "sparql/evaluation/rows.h"

namespace semcep::kb::entailment {

inline bool is_ground(const Triple& pattern) { return std::ranges::all_of(pattern, &model::Value::is_bound); }

inline Triple constants_of(const sparql::TriplePattern& triple) {
  const auto term = [](const sparql::Node& node) {
    return node.is_variable() ? model::Value() : node.constant;
  };
  return {term(triple.subject), term(triple.predicate), term(triple.object)};
}

inline Triple filled_in(const sparql::TriplePattern& triple, std::span<const model::Value> row) {
  const auto term = [&](const sparql::Node& node) {
    return node.is_variable() ? row[node.slot] : node.constant;
  };
  return {term(triple.subject), term(triple.predicate), term(triple.object)};
}

// Binds the variables of `triple` to the bound places of `terms`. False, with some bound, if they disagree.
inline bool bind_to(const sparql::TriplePattern& triple, const Triple& terms, std::span<model::Value> row) {
  const auto agree = [&](const sparql::Node& node, model::Value term) {
    return !term.is_bound() ||
           (node.is_variable() ? sparql::unify(row[node.slot], term) : node.constant == term);
  };
  return agree(triple.subject, terms[kSubject]) && agree(triple.predicate, terms[kPredicate]) &&
         agree(triple.object, terms[kObject]);
}

// Adds `row` to `table`, extended by a triple that was found for it.
inline void add_match(model::Table& table, std::span<const model::Value> row,
                      const sparql::TriplePattern& triple, const Triple& found) {
  if (!bind_to(triple, found, table.add_row(row))) table.truncate(table.size() - 1);
}

}  // namespace semcep::kb::entailment
