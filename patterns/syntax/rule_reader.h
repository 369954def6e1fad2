// The tokens and terms of rules. Their comments, dots and colons are not SPARQL's, so they have a reader of
// their own. Each method skips the space before its token, and throws model::SyntaxError.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "patterns/syntax/rule_tree.h"
#include "sparql/parser.h"
#include "sparql/tokens.h"

namespace semcep::patterns::syntax {

class RuleReader {
 public:
  struct Place {
    std::size_t offset = 0;
    std::size_t wording = 0;
    std::size_t variables = 0;
  };

  RuleReader(const sparql::ParseContext& context, std::size_t offset)
      : context_{context.text, context.file, context.terms, context.prologue, variables_, context.extensions},
        scanner_(context.text, context.file),
        offset_(offset) {}
  RuleReader(const RuleReader&) = delete;
  RuleReader& operator=(const RuleReader&) = delete;

  [[nodiscard]] std::size_t next() const;
  [[nodiscard]] bool at_end() const { return next() == context_.text.size(); }
  [[nodiscard]] Place place() const { return {offset_, wording_.size(), variables_.size()}; }
  void go_back(Place place);
  [[nodiscard]] model::Span span_from(std::size_t begin) const { return scanner_.span(begin, offset_); }

  // A mark, or a word in this very case.
  [[nodiscard]] bool sees(std::string_view token) const;
  bool take(std::string_view token);
  void expect(std::string_view token, std::string_view what = {}, std::string hint = {});
  [[noreturn]] void fail(std::string_view what, std::string hint = {}) const;
  // The `#` of `[3 #]`, which would else start a comment.
  bool take_count_mark();

  std::optional<std::string> name();
  // A name or an IRI, with the `::` after it.
  std::optional<sparql::Node> qualifier();
  // Of a window: a number or a duration.
  sparql::Node amount();
  RuleTerm term();
  sparql::Expression sparql_expression();
  Slot variable();

  sparql::Variables take_variables() { return std::exchange(variables_, {}); }
  [[nodiscard]] const std::string& wording() const { return wording_; }

 private:
  static constexpr int kDeepest = 200;

  void consume(std::size_t begin, std::size_t end);
  [[nodiscard]] std::optional<sparql::Token> resource_at(std::size_t at) const;
  sparql::Node constant_until(std::size_t end);
  Slot slot_of(const std::string& name, model::Span span);
  sparql::Expression sum();
  sparql::Expression product();
  sparql::Expression factor();
  sparql::Expression primary();
  sparql::Expression word_term(std::size_t begin);
  sparql::Expression call(const std::string& name, std::size_t begin);
  void deepen();

  sparql::Variables variables_;
  sparql::ParseContext context_;
  sparql::Scanner scanner_;
  std::size_t offset_;
  std::string wording_;
  int depth_ = 0;
};

}  // namespace semcep::patterns::syntax
