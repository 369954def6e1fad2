// An ontology's triples, read as OWL 2 ("Mapping to RDF Graphs", section 3).
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kb/entailment/triple_index.h"
#include "model/term_table.h"

namespace semcep::kb::entailment {

struct ClassExpression {
  enum class Form : std::uint8_t {
    kIntersection,
    kUnion,
    kOneOf,
    kComplement,
    kSome,  // also a minimum of one
    kAll,
    kValue,
    kSelf,
    kCardinality,
  };
  Form form{};
  std::string_view keyword;  // of the Manchester syntax
  model::Value node;
  model::Value property;
  model::Value filler;  // a class, a data range or a value
  model::Value count;
  std::vector<model::Value> members;
};

// A list or restriction that is malformed throws model::DataError.
class Axioms {
 public:
  Axioms(TripleIndex triples, model::TermTable& terms);

  [[nodiscard]] model::TermTable& terms() const { return terms_; }
  [[nodiscard]] model::Value type() const { return type_; }
  [[nodiscard]] model::Value owl(std::string_view name) const;
  [[nodiscard]] model::Value rdfs(std::string_view name) const;

  [[nodiscard]] const TripleIndex& index() const { return triples_; }
  [[nodiscard]] std::vector<Triple> find(const Triple& pattern) const;
  [[nodiscard]] std::vector<Triple> with(model::Value predicate) const { return find({{{}, predicate, {}}}); }
  [[nodiscard]] std::vector<model::Value> instances(model::Value of_class) const;
  // Unbound if there is none.
  [[nodiscard]] model::Value object(model::Value subject, model::Value predicate) const;
  // The members of the list that is the object of `triple`.
  [[nodiscard]] std::vector<model::Value> list(const Triple& triple) const;

  [[nodiscard]] bool is_data_range(model::Value node) const;
  [[nodiscard]] const std::vector<ClassExpression>& expressions() const { return expressions_; }
  // A blank node is one expression as a rule, and a named class none.
  [[nodiscard]] std::vector<const ClassExpression*> expressions_at(model::Value node) const;

  // For messages: much as the Manchester syntax has it, with local names.
  [[nodiscard]] std::string shown(model::Value node, int depth = 0) const;
  [[nodiscard]] std::string shown(const ClassExpression& expression, int depth = 0) const;
  [[nodiscard]] std::string shown(const Triple& triple) const;

 private:
  void read_connectives();
  void read_restrictions();
  void add(ClassExpression expression);
  [[nodiscard]] std::string shown(const std::vector<model::Value>& nodes, std::string_view between,
                                  int depth) const;

  TripleIndex triples_;
  model::TermTable& terms_;
  model::Value type_;
  std::vector<ClassExpression> expressions_;
  ValueMap<std::vector<std::size_t>> by_node_;
};

}  // namespace semcep::kb::entailment
