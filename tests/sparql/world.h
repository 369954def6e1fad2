#pragma once

#include <string>

#include "model/vocabulary.h"
#include "sparql/analysis.h"
#include "sparql/evaluate.h"
#include "sparql/parser.h"
#include "tests/support/memory_graph.h"

namespace semcep::tests {

// A dataset, and short ways to write to it and about it. `:x` is the IRI `<x:x>`.
struct World {
  model::TermTable terms;
  MemoryDataset dataset;
  sparql::Prologue prologue{.prefixes = {{"", "x:"},
                                         {"xsd", std::string(model::xsd::kPrefix)},
                                         {"math", std::string(model::iri::kMath)}}};
  sparql::Extensions extensions;

  sparql::Query query(const std::string& text) { return sparql::parse_query(text, 0, terms, prologue); }

  sparql::Expression expression(const std::string& text, sparql::Variables& variables) {
    std::size_t offset = 0;
    return sparql::parse_expression({text, 0, terms, prologue, variables, &extensions}, offset);
  }

  model::Value term(const std::string& text) {
    sparql::Variables variables;
    std::size_t offset = 0;
    return text == "UNDEF" ? model::Value()
                           : sparql::parse_node({text, 0, terms, prologue, variables}, offset).constant;
  }

  void add(MemoryGraph& graph, const std::string& triples) {
    const model::Table rows = sparql::evaluate(query("CONSTRUCT {" + triples + "} {}"), dataset, terms).rows;
    for (std::size_t row = 0; row < rows.size(); ++row) graph.add({rows[row][0], rows[row][1], rows[row][2]});
  }

  // Its inputs are `e.k` and `e.l`, and its outputs the variables in scope, in the order of their first use.
  sparql::Lookup lookup(const std::string& block) {
    using Role = sparql::Variable::Role;
    sparql::Variables variables{{"e.k", Role::kParameter}, {"e.l", Role::kParameter}};
    std::size_t offset = 0;
    sparql::Block parsed = sparql::parse_block({block, 0, terms, prologue, variables, &extensions}, offset);
    sparql::Lookup result{sparql::make_filter(parsed.body, parsed.filters), variables.size(), {0, 1}};
    for (const sparql::Slot slot : sparql::in_scope(result.pattern)) {
      if (variables[slot].role == Role::kNamed) result.outputs.push_back(slot);
    }
    return result;
  }

  // As in `:a 1 | :b UNDEF`. A typed literal is shown by its lexical form.
  std::string text(const model::Table& table) const {
    std::string result;
    for (std::size_t row = 0; row < table.size(); ++row) {
      result += row == 0 ? "" : " |";
      for (const model::Value value : table[row]) {
        const std::string form = value.is_bound() ? terms.lexical_form(value) : "UNDEF";
        result += " " + (value.kind() == model::Kind::kIri      ? form.substr(1)
                         : value.kind() == model::Kind::kString ? "'" + form + "'"
                                                                : form);
      }
      result += table.width() == 0 ? " ()" : "";
    }
    return result.empty() ? result : result.substr(1);
  }

  std::string answer(const std::string& query_text) {
    return text(sparql::evaluate(query(query_text), dataset, terms).rows);
  }
};

}  // namespace semcep::tests
