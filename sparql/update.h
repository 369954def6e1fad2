// SPARQL 1.1 Update: what a request asks for, and the quads that its templates stand for.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sparql/graph.h"
#include "sparql/parser.h"

namespace semcep::sparql {

struct QuadPattern {
  TriplePattern triple;
  std::optional<Node> graph;  // none: the default graph
};

// What CLEAR, COPY and their like work on.
struct GraphChoice {
  enum class Kind : std::uint8_t { kDefault, kOne, kNamed, kAll };
  Kind kind = Kind::kDefault;
  model::Value name;  // of a kOne
};

struct Update {
  // The DATA forms and DELETE WHERE are a kModify. DROP is a kClear, as no empty graph is kept.
  enum class Op : std::uint8_t { kModify, kLoad, kClear, kCreate, kAdd, kCopy, kMove };
  Op op = Op::kModify;
  bool silent = false;

  // Their blank nodes are constants, renamed for each solution. WITH has been applied to them.
  std::vector<QuadPattern> deletions;
  std::vector<QuadPattern> insertions;
  Query where;  // a SELECT *, with USING as its FROM
  model::Value with;

  GraphChoice source;  // for kLoad, `name` is the document
  GraphChoice target;
};

// The operations of a request, in order. Throws model::SyntaxError.
std::vector<Update> parse_update(std::string_view text, std::uint32_t file, model::TermTable& terms,
                                 Prologue prologue = {});

// Rows of subject, predicate, object and graph, which is unbound for the default graph.
struct Changes {
  model::Table deletions;
  model::Table insertions;
};

// Of a kModify. A quad that has an unbound variable, or is no RDF, is left out (3.1.3).
Changes changes_of(const Update& update, const Dataset& dataset, model::TermTable& terms);

}  // namespace semcep::sparql
