// The one SPARQL grammar, offered piecewise so that other grammars can embed it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "model/iri.h"
#include "model/term_table.h"
#include "sparql/algebra.h"

namespace semcep::sparql {

struct Prologue {
  std::string base;
  std::map<std::string, std::string, std::less<>> prefixes;  // names without the colon
};

// What the pattern language adds to SPARQL's tokens:
//   `alias.attribute`, either part perhaps in backticks: the kParameter named "alias.attribute", without them
//   durations such as `10m` or `2 minutes`; PREV, FIRST and LAST; `SERVICE name`
//   aggregates in any expression, for the caller to judge
//   in expressions, a bare name that is no keyword or call: the kParameter of that name (`price`, `COUNT(a)`)
struct Extensions {
  std::map<std::string, model::Value, std::less<>> params;  // `$name` is this constant where it is declared
};

struct ParseContext {
  std::string_view text;  // the whole file
  std::uint32_t file = 0;
  model::TermTable& terms;
  const Prologue& prologue;
  Variables& variables;                    // grows; a known name keeps its slot
  const Extensions* extensions = nullptr;  // none: plain SPARQL
};

// A group with its own FILTERs kept apart, one expression for each.
struct Block {
  Pattern body;
  std::vector<Expression> filters;
  model::Span span;
};

// Each skips space and comments at `offset`, reads as much as it can, and moves `offset` just past its last
// token. They throw model::SyntaxError.
Block parse_block(const ParseContext& context, std::size_t& offset);
Expression parse_expression(const ParseContext& context, std::size_t& offset);
// An IRI, a prefixed name, a literal or a variable.
Node parse_node(const ParseContext& context, std::size_t& offset);

Query parse_query(std::string_view text, std::uint32_t file, model::TermTable& terms, Prologue prologue = {});

using model::resolve_iri;

}  // namespace semcep::sparql
