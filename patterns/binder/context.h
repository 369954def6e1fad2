#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "patterns/compile.h"
#include "patterns/syntax/tree.h"

namespace semcep::patterns::binder {

// What the statements so far have declared, and what was found wrong with them.
// Binding goes on after an error; what could not be settled is empty, and draws no further messages.
class Context {
 public:
  // What the name of a stream or event stands for.
  struct Symbol {
    std::string name;
    model::Span span;
    model::Value iri;
    std::optional<Source> source;
    std::optional<std::size_t> producer;
  };

  // What the definitions of a program have in common.
  struct Definitions {
    std::vector<model::Schema> schemas;                          // of the streams that they range over
    std::optional<std::size_t> stream;                           // the one that stands for these
    std::map<std::size_t, syntax::ClassExpression> expressions;  // by logical event, with their names settled
    std::map<std::string, std::size_t, std::less<>>
        classes;  // the logical event of each class that is a source
  };

  Context(const CompileOptions& given, model::TermTable& table) : options(given), terms(table) {}

  void error(model::Span span, std::string message, std::string hint);
  void warning(model::Span span, std::string message, std::string hint);
  [[nodiscard]] std::size_t errors() const { return errors_; }
  // Puts the messages of the statement at hand in the order of the text.
  void end_statement();
  Compilation finish() &&;

  void declare(const syntax::Entity& name, Symbol symbol);
  // An IRI finds only the event that was declared by that IRI.
  [[nodiscard]] const Symbol* find(const syntax::Entity& name) const;
  // For a name whose statement could not be read.
  void excuse(std::string name) { excused_.insert(std::move(name)); }
  [[nodiscard]] bool is_excused(const std::string& name) const { return excused_.contains(name); }
  [[nodiscard]] bool has_excused() const { return !excused_.empty(); }
  std::optional<Source> source(const syntax::Name& name);
  // It is added when it is first read.
  std::size_t stream_of(std::size_t producer);

  // Each reports a constant of another kind.
  std::optional<model::Duration> duration(const syntax::Constant& constant);
  std::optional<model::Duration> period(const syntax::Constant& constant);  // longer than 0
  std::optional<std::size_t> count(const syntax::Constant& constant, std::int64_t least);
  std::optional<std::string> string(const syntax::Constant& constant);
  void report_undeclared(const syntax::Constant& param);

  // The program's text there, fit for a message.
  [[nodiscard]] std::string text(model::Span span) const;
  [[nodiscard]] std::vector<std::string> param_names() const;  // with their `$`

  const CompileOptions& options;
  model::TermTable& terms;
  Program program;
  sparql::Extensions extensions;
  Definitions definitions;
  std::map<std::size_t, std::size_t> arities;  // of the producers of rules

 private:
  std::optional<model::Value> of_kind(const syntax::Constant& constant, model::Kind kind,
                                      std::string_view what, std::string hint);

  std::map<std::string, Symbol> symbols_;
  std::set<std::string> excused_;
  std::vector<syntax::Name> unknown_sources_;
  std::vector<model::Diagnostic> diagnostics_;
  std::size_t ordered_ = 0;
  std::size_t errors_ = 0;
};

// "did you mean 'NAME'?" if a candidate is close, else `otherwise`.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates,
                       std::string otherwise);

// Without the hidden ones of an RDF stream, which have no names.
std::vector<std::string> attribute_names(const model::Schema& schema);
std::optional<std::size_t> find_attribute(const model::Schema& schema, std::string_view name);
// The nearest of its attributes, or all of them.
std::string attribute_hint(const model::Schema& schema, std::string_view name);

}  // namespace semcep::patterns::binder
