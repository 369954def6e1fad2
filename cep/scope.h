// One row with a slot for each variable of a statement, in which its expressions are evaluated.
#pragma once

#include <map>
#include <vector>

#include "cep/detector.h"
#include "cep/graph.h"
#include "patterns/program.h"
#include "sparql/analysis.h"
#include "sparql/compiled_expression.h"
#include "sparql/evaluate.h"

namespace semcep::cep {

using References = std::vector<const patterns::Reference*>;

// A pattern for the Resolver.
struct Question {
  std::size_t step = 0;                  // whose block it is in
  mutable const Event* event = nullptr;  // that step's, as last loaded
  sparql::Pattern pattern;
  References references;
  sparql::Slots parameters;
  sparql::Slots variables;  // those that are bound when it is asked stand for their values
  sparql::Slots outputs;
  mutable std::map<sparql::Slots, sparql::Lookup> lookups;  // by their inputs
};

// What most references are: an attribute, or the time, of one step's latest event.
struct PlainReference {
  sparql::Slot slot = sparql::kNoSlot;
  std::size_t step = 0;
  std::optional<std::size_t> attribute;

  // `node` is of the step, or null.
  [[nodiscard]] model::Value of(const Node* node) const {
    if (node == nullptr) return {};
    return attribute ? node->attribute(*attribute) : model::Value::date_time(node->event->time);
  }
};

struct Formula {
  struct Exists {
    sparql::Slot slot = sparql::kNoSlot;
    Question question;
  };

  sparql::CompiledExpression code;
  sparql::Slot plain = sparql::kNoSlot;  // where it is no more than this slot
  References references;                 // all, which the next two divide
  std::vector<PlainReference> plain_references;
  References other_references;
  sparql::Slots variables;
  std::vector<Exists> exists;

  // Null unless it is no more than that.
  [[nodiscard]] const PlainReference* sole_reference() const {
    return plain != sparql::kNoSlot && !plain_references.empty() ? &plain_references.front() : nullptr;
  }
};

class Scope {
 public:
  Scope(const patterns::ComplexEvent& event, std::size_t width, model::TermTable& terms, Resolver resolver);

  [[nodiscard]] model::TermTable& terms() const { return terms_; }
  // Null for a slot that is a variable.
  [[nodiscard]] const patterns::Reference* reference_at(sparql::Slot slot) const;

  // `step` matters only for an EXISTS.
  Formula compile(sparql::Expression expression, std::size_t step = 0);
  [[nodiscard]] Question question(std::size_t step, const sparql::Pattern& body,
                                  const sparql::Slots& outputs);
  [[nodiscard]] bool has_questions() const { return has_questions_; }

  model::Value& operator[](sparql::Slot slot) { return row_[slot]; }
  void bind(const sparql::Slots& columns, std::span<const model::Value> values) {
    for (std::size_t column = 0; column < columns.size(); ++column) row_[columns[column]] = values[column];
  }

  // Fills what the formula reads from events, and unbinds its variables. What it reads of the step of
  // `repetition` is read there, and all else at the end of `path`.
  void load(const Formula& formula, const Node& repetition, const Node& path);
  void load(const Formula& formula, const Node& path) { load(formula, path, path); }

  model::Value evaluate(const Formula& formula) {
    if (formula.plain != sparql::kNoSlot) return row_[formula.plain];
    if (!formula.exists.empty()) settle_exists(formula);
    return formula.code.evaluate(row_);
  }
  bool holds(const Formula& formula) {
    if (!formula.exists.empty()) settle_exists(formula);
    return formula.code.holds(row_);
  }

  model::SharedTable answer(const Question& question, const Node& path);
  model::Value read(const patterns::Reference& reference, const Node& path);

 private:
  [[nodiscard]] References references_among(const sparql::Slots& slots) const;
  void extract_exists(sparql::Expression& expression, std::size_t step, std::vector<Formula::Exists>& found);
  void settle_exists(const Formula& formula);
  model::SharedTable ask(const Question& question);
  model::Value aggregate(patterns::Reference::Kind kind, const patterns::Reference::Origin& origin,
                         const Node& last);

  const patterns::ComplexEvent& event_;
  model::TermTable& terms_;
  Resolver resolver_;
  bool has_questions_ = false;
  sparql::Slots parameters_;
  std::vector<model::Value> row_;
  std::vector<const Node*> repetitions_;
};

}  // namespace semcep::cep
