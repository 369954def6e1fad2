#include "kb/entailment/axioms.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/diagnostic.h"
#include "model/vocabulary.h"

namespace semcep::kb::entailment {
namespace {

using model::Kind;
using model::Value;
using Form = ClassExpression::Form;

struct Spelling {
  std::string_view predicate;
  Form form;
  std::string_view keyword;
};

constexpr std::array kConnectives{
    Spelling{"intersectionOf", Form::kIntersection, "and"}, Spelling{"unionOf", Form::kUnion, "or"},
    Spelling{"disjointUnionOf", Form::kUnion, "or"}, Spelling{"oneOf", Form::kOneOf, ","},
    Spelling{"complementOf", Form::kComplement, "not"}};

constexpr std::array kRestrictions{Spelling{"someValuesFrom", Form::kSome, "some"},
                                   Spelling{"allValuesFrom", Form::kAll, "only"},
                                   Spelling{"hasValue", Form::kValue, "value"},
                                   Spelling{"hasSelf", Form::kSelf, "Self"},
                                   Spelling{"minCardinality", Form::kCardinality, "min"},
                                   Spelling{"minQualifiedCardinality", Form::kCardinality, "min"},
                                   Spelling{"maxCardinality", Form::kCardinality, "max"},
                                   Spelling{"maxQualifiedCardinality", Form::kCardinality, "max"},
                                   Spelling{"cardinality", Form::kCardinality, "exactly"},
                                   Spelling{"qualifiedCardinality", Form::kCardinality, "exactly"}};

constexpr int kDeepestShown = 3;
constexpr std::size_t kMostShown = 4;

}  // namespace

Axioms::Axioms(TripleIndex triples, model::TermTable& terms)
    : triples_(std::move(triples)), terms_(terms), type_(terms.iri(model::iri::kType)) {
  read_connectives();
  read_restrictions();
}

Value Axioms::owl(std::string_view name) const {
  return terms_.iri(std::string(model::iri::kOwl).append(name));
}
Value Axioms::rdfs(std::string_view name) const {
  return terms_.iri(std::string(model::iri::kRdfs).append(name));
}

std::vector<Triple> Axioms::find(const Triple& pattern) const {
  std::vector<Triple> found;
  triples_.match(pattern, [&](const Triple& triple) { found.push_back(triple); });
  return found;
}

std::vector<Value> Axioms::instances(Value of_class) const {
  std::vector<Value> found;
  triples_.match({{{}, type_, of_class}}, [&](const Triple& triple) { found.push_back(triple[kSubject]); });
  return found;
}

Value Axioms::object(Value subject, Value predicate) const {
  const std::vector<Triple> found = find({subject, predicate, {}});
  return found.empty() ? Value() : found.front()[kObject];
}

std::vector<Value> Axioms::list(const Triple& triple) const {
  const Value first = terms_.iri(model::iri::kFirst);
  const Value rest = terms_.iri(model::iri::kRest);
  const Value nil = terms_.iri(model::iri::kNil);
  std::vector<Value> members;
  ValueSet seen;
  for (Value cell = triple[kObject]; cell != nil; cell = object(cell, rest)) {
    if (!cell.is_bound() || !seen.insert(cell).second || !object(cell, first).is_bound()) {
      throw model::DataError(
          fmt::format("the {} of {} is not a list", shown(triple[kPredicate]), shown(triple[kSubject])),
          "write its members in parentheses, as in ( :a :b )");
    }
    members.push_back(object(cell, first));
  }
  return members;
}

bool Axioms::is_data_range(Value node) const {
  const auto is_a = [&](Value kind) { return triples_.contains({node, type_, kind}); };
  if (is_a(rdfs("Datatype")) || is_a(owl("DataRange"))) return true;
  if (node.kind() == Kind::kIri) {
    const std::string_view iri = terms_.text(node);
    if (iri.starts_with(model::iri::kRdf))
      return iri.ends_with("Literal") || iri.ends_with("HTML") || iri == model::iri::kLangString;
    return iri.starts_with(model::xsd::kPrefix) || node == rdfs("Literal") || node == owl("real") ||
           node == owl("rational");
  }
  if (const Value members = object(node, owl("oneOf")); members.is_bound())
    return object(members, terms_.iri(model::iri::kFirst)).is_literal();
  return object(node, owl("onDatatype")).is_bound() || object(node, owl("datatypeComplementOf")).is_bound();
}

void Axioms::add(ClassExpression expression) {
  by_node_[expression.node].push_back(expressions_.size());
  expressions_.push_back(std::move(expression));
}

void Axioms::read_connectives() {
  for (const Spelling& spelling : kConnectives) {
    for (const Triple& triple : with(owl(spelling.predicate))) {
      if (is_data_range(triple[kSubject])) continue;
      add({.form = spelling.form,
           .keyword = spelling.keyword,
           .node = triple[kSubject],
           .members = spelling.form == Form::kComplement ? std::vector{triple[kObject]} : list(triple)});
    }
  }
}

void Axioms::read_restrictions() {
  for (const Spelling& spelling : kRestrictions) {
    for (const auto& [node, predicate, argument] : with(owl(spelling.predicate))) {
      ClassExpression restriction{spelling.form, spelling.keyword, node, object(node, owl("onProperty")),
                                  argument};
      if (!restriction.property.is_bound()) {
        throw model::DataError(fmt::format("the restriction with owl:{} {} has no owl:onProperty",
                                           spelling.predicate, shown(argument)));
      }
      if (spelling.form == Form::kCardinality) {
        restriction.count = terms_.denoted(argument);
        restriction.filler = owl("Thing");
        for (const char* qualifier : {"onClass", "onDataRange"}) {
          if (const Value filler = object(node, owl(qualifier)); filler.is_bound())
            restriction.filler = filler;
        }
        if (spelling.keyword == "min" && restriction.count == Value::integer(1))
          restriction.form = Form::kSome;
      }
      add(std::move(restriction));
    }
  }
}

std::vector<const ClassExpression*> Axioms::expressions_at(Value node) const {
  std::vector<const ClassExpression*> found;
  if (const auto numbers = by_node_.find(node); numbers != by_node_.end()) {
    for (const std::size_t number : numbers->second) found.push_back(&expressions_[number]);
  }
  return found;
}

std::string Axioms::shown(Value node, int depth) const {
  if (node.is_literal())
    return node.is_interned() ? '"' + terms_.lexical_form(node) + '"' : terms_.lexical_form(node);
  if (node.kind() == Kind::kIri) {
    const std::string_view iri = terms_.text(node);
    const std::string_view local = iri.substr(iri.find_last_of("#/") + 1);
    return std::string(local.empty() ? iri : local);
  }
  if (depth > kDeepestShown) return "...";
  if (const auto found = expressions_at(node); !found.empty()) return shown(*found.front(), depth);
  if (const Value property = object(node, owl("inverseOf")); property.is_bound())
    return "inverse " + shown(property, depth + 1);
  if (const Value datatype = object(node, owl("onDatatype")); datatype.is_bound())
    return shown(datatype, depth + 1) + "[...]";
  return "[...]";
}

std::string Axioms::shown(const std::vector<Value>& nodes, std::string_view between, int depth) const {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min(nodes.size(), kMostShown); ++i)
    parts.push_back(shown(nodes[i], depth + 1));
  if (nodes.size() > kMostShown) parts.emplace_back("...");
  return fmt::to_string(fmt::join(parts, between));
}

std::string Axioms::shown(const ClassExpression& expression, int depth) const {
  switch (expression.form) {
    case Form::kIntersection:
    case Form::kUnion:
      return '(' + shown(expression.members, fmt::format(" {} ", expression.keyword), depth) + ')';
    case Form::kOneOf: return '{' + shown(expression.members, ", ", depth) + '}';
    case Form::kComplement: return "(not " + shown(expression.members.front(), depth + 1) + ')';
    case Form::kSelf: return '(' + shown(expression.property, depth + 1) + " Self)";
    default:
      return fmt::format("({} {} {}{})", shown(expression.property, depth + 1), expression.keyword,
                         expression.count.is_bound() ? shown(expression.count, depth + 1) + ' ' : "",
                         shown(expression.filler, depth + 1));
  }
}

std::string Axioms::shown(const Triple& triple) const {
  const bool has_list = object(triple[kObject], terms_.iri(model::iri::kFirst)).is_bound();
  return fmt::format("{} {} {}", shown(triple[kSubject]),
                     triple[kPredicate] == type_ ? "a" : shown(triple[kPredicate]),
                     has_list ? '(' + shown(list(triple), " ", 0) + ')' : shown(triple[kObject]));
}

}  // namespace semcep::kb::entailment
