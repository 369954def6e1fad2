#pragma once

#include <optional>
#include <string_view>

#include "patterns/syntax/tree.h"
#include "sparql/tokens.h"

namespace semcep::patterns::syntax {

// The terminals of the grammar. Each reads the token after `offset` and moves past it, or is empty and
// leaves `offset` alone. What is surely wrong throws model::SyntaxError.
class Reader {
 public:
  explicit Reader(const sparql::ParseContext& context)
      : context_(context), scanner_(context.text, context.file) {}

  // A keyword or a punctuation mark.
  std::optional<model::Span> token(std::size_t& offset, std::string_view spelling) const;

  // The name of an attribute or column: any word.
  std::optional<Name> word(std::size_t& offset) const;
  // The name of a stream, event or alias: a reserved word only in backticks.
  std::optional<Name> name(std::size_t& offset) const;
  // `name:`, without the colon.
  std::optional<Name> prefix(std::size_t& offset) const;
  std::optional<Name> iri(std::size_t& offset) const;
  // An IRI in angle brackets, or a prefixed name.
  std::optional<Entity> resource(std::size_t& offset) const;
  // A resource or a name.
  std::optional<Entity> event_name(std::size_t& offset) const;
  // A class or a property: a resource, or any word that neither joins operands nor starts a statement.
  std::optional<Entity> entity(std::size_t& offset) const;
  // A constant or an entity.
  std::optional<Entity> individual(std::size_t& offset) const;
  std::optional<model::AttributeType> type(std::size_t& offset) const;
  std::optional<Variable> variable(std::size_t& offset) const;
  std::optional<Constant> constant(std::size_t& offset) const;
  // A constant where a duration belongs: a number with an unknown unit is a mistake.
  std::optional<Constant> duration(std::size_t& offset) const;
  // A constant where a class may follow: `2 Days` is no duration.
  std::optional<Constant> cardinality(std::size_t& offset) const;

  std::optional<sparql::Block> block(std::size_t& offset) const;
  std::optional<sparql::Expression> expression(std::size_t& offset) const;
  std::optional<sparql::WindowedQuery> query(std::size_t& offset) const;
  std::optional<RuleList> rules(std::size_t& offset) const;
  // `<http://example.org/{id}>`, as the expression that makes the IRI.
  std::optional<sparql::Expression> iri_template(std::size_t& offset) const;

  [[nodiscard]] std::string_view text() const { return context_.text; }
  [[nodiscard]] const sparql::Scanner& scanner() const { return scanner_; }

 private:
  [[nodiscard]] bool is_at(std::size_t at, char c) const { return at < text().size() && text()[at] == c; }
  std::optional<Name> take(std::size_t& offset, std::optional<sparql::Token> token) const;
  // The constant after `offset`, as if the text ended at `end`.
  Constant constant_until(std::size_t& offset, std::size_t end) const;
  [[nodiscard]] sparql::Expression template_field(std::size_t begin, std::size_t end) const;

  const sparql::ParseContext& context_;
  sparql::Scanner scanner_;
};

bool is_reserved(std::string_view word);
bool is_statement_keyword(const sparql::Scanner& scanner, std::size_t at);
// As a declaration spells it.
std::string_view type_name(model::AttributeType type);

}  // namespace semcep::patterns::syntax
