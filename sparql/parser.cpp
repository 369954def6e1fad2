#include "sparql/parser.h"

#include "sparql/syntax/grammar.h"
#include "sparql/syntax/translator.h"

namespace semcep::sparql {
namespace {

using syntax::Start;
using syntax::Translator;
using syntax::Tree;

void declare(const Tree& declaration, Prologue& prologue) {
  std::string iri = resolve_iri(prologue.base, declaration.children.back().text);
  if (declaration.kind == syntax::Kind::kBase) {
    prologue.base = std::move(iri);
    return;
  }
  const Tree& prefix = declaration.children.front();
  const std::size_t colon = prefix.text.find(':');
  if (colon + 1 != prefix.text.size()) syntax::fail(prefix.span, "a prefix ends at its first colon");
  prologue.prefixes[prefix.text.substr(0, colon)] = std::move(iri);
}

}  // namespace

Block parse_block(const ParseContext& context, std::size_t& offset) {
  return Translator(context).block(syntax::read(Start::kGroup, context, offset));
}

Expression parse_expression(const ParseContext& context, std::size_t& offset) {
  return Translator(context).expression(syntax::read(Start::kExpression, context, offset));
}

Node parse_node(const ParseContext& context, std::size_t& offset) {
  return Translator(context).term(syntax::read(Start::kTerm, context, offset));
}

Query parse_query(std::string_view text, std::uint32_t file, model::TermTable& terms, Prologue prologue) {
  Variables variables;
  const ParseContext context{text, file, terms, prologue, variables};
  std::size_t offset = 0;
  const Tree tree = syntax::read(Start::kQuery, context, offset);
  for (std::size_t i = 0; i + 1 < tree.children.size(); ++i) declare(tree.children[i], prologue);
  Query query = Translator(context).query(tree.children.back());
  query.variables = std::move(variables);
  return query;
}

WindowedQuery parse_windowed_query(const ParseContext& outer, std::size_t& offset) {
  Prologue prologue = outer.prologue;
  Variables variables;
  const ParseContext context{outer.text, outer.file, outer.terms, prologue, variables, outer.extensions};
  const Tree tree = syntax::read(Start::kWindowedQuery, context, offset);
  for (std::size_t i = 0; i + 1 < tree.children.size(); ++i) declare(tree.children[i], prologue);
  WindowedQuery windowed = Translator(context).windowed_query(tree.children.back());
  windowed.query.variables = std::move(variables);
  return windowed;
}

std::vector<Update> parse_update(std::string_view text, std::uint32_t file, model::TermTable& terms,
                                 Prologue prologue) {
  Variables variables;
  const ParseContext context{text, file, terms, prologue, variables};
  std::size_t offset = 0;
  std::vector<Update> request;
  const Tree tree = syntax::read(Start::kUpdate, context, offset);
  for (const Tree& part : tree.children) {
    if (part.kind == syntax::Kind::kBase || part.kind == syntax::Kind::kPrefix) {
      declare(part, prologue);
    } else {
      request.push_back(Translator(context).update(part));
      request.back().where.variables = std::exchange(variables, {});
    }
  }
  return request;
}

}  // namespace semcep::sparql
