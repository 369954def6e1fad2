// From the syntax tree to the algebra (SPARQL 1.1, section 18.2), with the checks that need no data.
#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sparql/analysis.h"
#include "sparql/parser.h"
#include "sparql/syntax/tree.h"
#include "sparql/update.h"
#include "sparql/windowed.h"

namespace semcep::sparql::syntax {

// Serves one query, block or expression. Its methods throw model::SyntaxError.
class Translator {
 public:
  // Each operator of `a + b + c`, and each OPTIONAL, MINUS or BIND of a group, makes the algebra one level
  // deeper. This bounds the recursion of all that walks it.
  static constexpr std::size_t kMaxChain = 500;
  // Planning takes time with the square of their number. Templates and data are not planned, and do not
  // count.
  static constexpr std::size_t kMaxTriples = 1000;

  explicit Translator(const ParseContext& context);

  Node term(const Tree& tree);
  Expression expression(const Tree& tree);
  Block block(const Tree& group);
  // Leaves the variables of the query in the context.
  Query query(const Tree& form);
  WindowedQuery windowed_query(const Tree& form);
  Update update(const Tree& operation);

 private:
  // Gives a member another value while it lives.
  template <typename T>
  class Scoped {
   public:
    Scoped(T& member, T value) : member_(member), before_(std::exchange(member, value)) {}
    Scoped(const Scoped&) = delete;
    Scoped& operator=(const Scoped&) = delete;
    ~Scoped() { member_ = before_; }

   private:
    T& member_;
    T before_;
  };

  // The triples of one basic graph pattern or template, as they are collected.
  struct Triples {
    std::vector<TriplePattern> list;
    std::size_t scope = 0;  // of its blank node labels
    bool is_template = false;
    std::map<Slot, TriplePattern> quoted;  // by the hidden variables that stand for them in a pattern
  };
  struct Label {
    Slot slot;
    std::size_t scope;
  };

  [[nodiscard]] bool extended() const { return context_.extensions != nullptr; }
  [[nodiscard]] Scoped<std::size_t> chain_of(std::size_t links, const Tree& tree);

  // translate_terms.cpp
  Slot slot_of(const Tree& tree, Variable::Role role);
  Slot add_variable(Variable variable);
  Slot target(const Tree& variable);
  [[nodiscard]] Slots named_among(Slots slots) const;
  [[nodiscard]] std::string shown(Slot slot) const;
  [[nodiscard]] std::string iri_text(const Tree& tree) const;
  model::Value constant(const Tree& tree);

  // translate_triples.cpp
  void add_triples(const Tree& tree, Triples& triples);
  Node fresh_node(model::Span span, const Triples& triples);
  Node graph_node(const Tree& tree, Triples& triples);
  void add_contents(const Tree& tree, const Node& node, Triples& triples);
  void add_properties(const Node& subject, std::span<const Tree> properties, Triples& triples);
  void add_triple(TriplePattern triple, Triples& triples);
  void add_path(TriplePattern ends, const Tree& verb, Triples& triples);
  Path path(const Tree& tree);
  Path negated_path(const Tree& tree);

  // translate_quoted.cpp
  Node quoted_node(const Tree& tree, Triples& triples);
  Node quote(const TriplePattern& triple, Triples& triples);
  // The triple as a group of its own, which also takes its quoted triples apart.
  Pattern unquoted(const TriplePattern& triple, const Triples& triples);
  // Once a template is whole: the blank nodes that it quotes are made in the projection, as the triples are.
  void compute_quoted_blanks(const std::vector<TriplePattern*>& triples);
  void project_template_triples(Select& select);
  Expression quoted_expression(const Tree& tree);
  model::Value quoted_cell(const Tree& tree);

  // translate_expressions.cpp
  std::vector<Expression> expressions(std::span<const Tree> trees);
  Expression unlocated_expression(const Tree& tree);
  Expression binary(const Tree& tree);
  Expression exists(const Tree& tree);
  Expression keyword_call(const Tree& call);
  Expression iri_call(const Tree& call);
  Expression aggregate_call(Aggregate aggregate, const Tree& call);

  // translate_patterns.cpp
  Pattern group(const Tree& tree);
  Pattern operand(const Tree& tree);
  Pattern applied(const Tree& tree, Pattern left);
  Pattern values(const Tree& tree);
  model::Value cell_value(const Tree& cell);
  Pattern row_with_attributes(const Tree& row, const std::vector<Slot>& columns);

  // translate_queries.cpp
  Pattern subquery(const Tree& tree);
  Select select(const Tree& form);
  void add_grouping(const Tree& clause, Select& select);
  void add_modifiers(const Tree& form, Select& select);
  void add_columns(const Tree& clause, Select& select);
  void check_grouping(const Tree& clause, const Select& select) const;
  [[nodiscard]] Slots visible_in(const Select& select) const;
  std::uint64_t count(const Tree& clause);
  std::vector<TriplePattern> construct_template(const Tree& form);

  // translate_windows.cpp
  Pattern in_window(const Tree& tree);
  WrittenWindow window_of(const Tree& clause);
  WindowSize window_size(const Tree& extent);
  model::Value amount(const Tree& tree);

  // translate_updates.cpp
  GraphChoice graph_choice(const Tree& tree);
  Update modification(const Tree& operation);
  std::vector<QuadPattern> quad_template(const Tree& clause, model::Value with);

  const ParseContext& context_;
  std::map<std::pair<Variable::Role, std::string>, Slot> slots_;
  std::map<std::string, Label> labels_;
  std::vector<Assignment> template_triples_;  // the quoted ones, inner before outer
  WindowedQuery* windowed_ = nullptr;         // the one at hand
  std::size_t scopes_ = 0;
  std::size_t template_blanks_ = 0;
  std::size_t chain_ = 0;
  std::size_t triples_ = 0;
  bool aggregates_allowed_ = false;
};

}  // namespace semcep::sparql::syntax
