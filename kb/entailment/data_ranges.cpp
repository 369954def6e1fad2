#include "kb/entailment/data_ranges.h"

#include <algorithm>

#include "model/vocabulary.h"
#include "sparql/analysis.h"
#include "sparql/compiled_expression.h"

namespace semcep::kb::entailment {
namespace {

using model::Value;
using sparql::Expression;
using sparql::Function;
using sparql::make_call;
using sparql::make_constant;
namespace xsd = model::xsd;

constexpr int kMaxDepth = 32;
constexpr int kMaxRanges = 4096;  // a range that is shared counts wherever it is used

struct IntegerType {
  std::string_view name;
  std::string_view least;  // empty where there is no bound
  std::string_view greatest;
};
constexpr std::array<IntegerType, 13> kIntegerTypes{{{"integer", "", ""},
                                                     {"nonNegativeInteger", "0", ""},
                                                     {"positiveInteger", "1", ""},
                                                     {"nonPositiveInteger", "", "0"},
                                                     {"negativeInteger", "", "-1"},
                                                     {"long", "-9223372036854775808", "9223372036854775807"},
                                                     {"int", "-2147483648", "2147483647"},
                                                     {"short", "-32768", "32767"},
                                                     {"byte", "-128", "127"},
                                                     {"unsignedLong", "0", "18446744073709551615"},
                                                     {"unsignedInt", "0", "4294967295"},
                                                     {"unsignedShort", "0", "65535"},
                                                     {"unsignedByte", "0", "255"}}};

struct Facet {
  std::string_view name;
  Function comparison;
  bool of_length = false;
};
constexpr std::array<Facet, 7> kFacets{{{"minInclusive", Function::kGreaterOrEqual},
                                        {"minExclusive", Function::kGreater},
                                        {"maxInclusive", Function::kLessOrEqual},
                                        {"maxExclusive", Function::kLess},
                                        {"length", Function::kEqual, true},
                                        {"minLength", Function::kGreaterOrEqual, true},
                                        {"maxLength", Function::kLessOrEqual, true}}};

// Empty for an IRI of another namespace.
std::string_view xsd_name(std::string_view iri) {
  return iri.starts_with(xsd::kPrefix) ? iri.substr(xsd::kPrefix.size()) : "";
}

const IntegerType* integer_type(std::string_view iri) {
  const auto* const found = std::ranges::find(kIntegerTypes, xsd_name(iri), &IntegerType::name);
  return found == kIntegerTypes.end() ? nullptr : found;
}

Expression connected(Function connective, std::vector<Expression> parts) {
  if (parts.empty()) return make_constant(Value::boolean(connective == Function::kAnd));
  return parts.size() == 1 ? std::move(parts.front()) : make_call(connective, std::move(parts));
}

Expression all_of(std::vector<Expression> parts) { return connected(Function::kAnd, std::move(parts)); }

// Tests of one variable.
class Tests {
 public:
  Tests(model::TermTable& terms, sparql::Slot slot) : terms_(terms), value_(sparql::make_variable(slot)) {}

  [[nodiscard]] Expression call(Function function) const { return make_call(function, {value_}); }
  [[nodiscard]] Expression compared(Function comparison, Value other) const {
    return make_call(comparison, {value_, make_constant(other)});
  }

  [[nodiscard]] Expression of_datatype(std::string_view iri) const {
    if (const IntegerType* type = integer_type(iri)) return of_integer_type(*type);
    if (iri == xsd::kDecimal)
      return all_of({call(Function::kIsNumeric), typed(Function::kNotIn, {xsd::kDouble, xsd::kFloat})});
    return all_of({call(Function::kIsLiteral), typed(Function::kIn, {iri})});
  }

  [[nodiscard]] Expression typed(Function membership,
                                 std::initializer_list<std::string_view> datatypes) const {
    Expression test = make_call(membership, {call(Function::kDatatype)});
    for (const std::string_view datatype : datatypes)
      test.arguments.push_back(make_constant(terms_.iri(datatype)));
    return test;
  }

  [[nodiscard]] std::optional<Expression> facet(std::string_view iri, Value argument) const {
    const std::string_view name = xsd_name(iri);
    if (const auto* const facet = std::ranges::find(kFacets, name, &Facet::name); facet != kFacets.end()) {
      if (!facet->of_length) return compared(facet->comparison, argument);
      return make_call(facet->comparison,
                       {make_call(Function::kStrLen, {call(Function::kStr)}), make_constant(argument)});
    }
    if (iri == std::string(model::iri::kRdf) + "langRange")
      return make_call(Function::kLangMatches, {call(Function::kLang), make_constant(argument)});
    const std::string whole = "^(" + terms_.lexical_form(argument) + ")$";
    if (name != "pattern" || !sparql::regex_problem(whole, "").empty()) return std::nullopt;
    return make_call(Function::kRegex, {call(Function::kStr), make_constant(terms_.string(whole))});
  }

 private:
  [[nodiscard]] Expression of_integer_type(const IntegerType& type) const {
    std::vector tests{of_datatype(xsd::kDecimal),
                      make_call(Function::kEqual, {value_, call(Function::kFloor)})};
    if (!type.least.empty())
      tests.push_back(compared(Function::kGreaterOrEqual, terms_.literal(type.least, xsd::kInteger)));
    if (!type.greatest.empty())
      tests.push_back(compared(Function::kLessOrEqual, terms_.literal(type.greatest, xsd::kInteger)));
    return all_of(std::move(tests));
  }

  model::TermTable& terms_;
  Expression value_;
};

class RangeReader {
 public:
  RangeReader(const Axioms& axioms, sparql::Slot slot)
      : axioms_(axioms), slot_(slot), tests_(axioms.terms(), slot) {}

  std::optional<Expression> whole(Value range) {
    Expression test = read(range, 0);
    return understood_ ? std::optional(std::move(test)) : std::nullopt;
  }

 private:
  Expression give_up() {
    understood_ = false;
    return {};
  }

  [[nodiscard]] Value part(Value range, std::string_view predicate) const {
    return axioms_.object(range, axioms_.owl(predicate));
  }
  [[nodiscard]] std::vector<Value> members(Value range, std::string_view predicate) const {
    return axioms_.list({range, axioms_.owl(predicate), part(range, predicate)});
  }

  Expression read(Value range, int depth) {
    if (depth > kMaxDepth || ++ranges_ > kMaxRanges) return give_up();
    if (part(range, "onDatatype").is_bound()) return restricted(range, depth);
    if (part(range, "intersectionOf").is_bound())
      return each(Function::kAnd, members(range, "intersectionOf"), depth);
    if (part(range, "unionOf").is_bound()) return each(Function::kOr, members(range, "unionOf"), depth);
    if (part(range, "oneOf").is_bound()) return one_of(members(range, "oneOf"));
    if (const Value other = part(range, "datatypeComplementOf"); other.is_bound())
      return all_of({tests_.call(Function::kIsLiteral), make_call(Function::kNot, {read(other, depth + 1)})});
    if (const Value definition = part(range, "equivalentClass"); definition.is_bound())
      return read(definition, depth + 1);
    return range.kind() == model::Kind::kIri ? named(range) : give_up();
  }

  [[nodiscard]] Expression named(Value datatype) const {
    if (datatype == axioms_.rdfs("Literal")) return tests_.call(Function::kIsLiteral);
    if (datatype == axioms_.owl("real") || datatype == axioms_.owl("rational"))
      return tests_.of_datatype(xsd::kDecimal);
    const std::string_view iri = axioms_.terms().text(datatype);
    if (iri != std::string(model::iri::kRdf) + "PlainLiteral") return tests_.of_datatype(iri);
    return all_of({tests_.call(Function::kIsLiteral),
                   tests_.typed(Function::kIn, {xsd::kString, model::iri::kLangString})});
  }

  Expression each(Function connective, const std::vector<Value>& ranges, int depth) {
    std::vector<Expression> parts;
    parts.reserve(ranges.size());
    for (const Value range : ranges) parts.push_back(read(range, depth + 1));
    return connected(connective, std::move(parts));
  }

  [[nodiscard]] Expression one_of(const std::vector<Value>& literals) const {
    std::vector<Expression> parts;
    parts.reserve(literals.size());
    for (const Value literal : literals) parts.push_back(has_value(axioms_.terms(), literal, slot_));
    return connected(Function::kOr, std::move(parts));
  }

  Expression restricted(Value range, int depth) {
    if (!part(range, "withRestrictions").is_bound()) return give_up();
    std::vector parts{read(part(range, "onDatatype"), depth + 1)};
    for (const Value restriction : members(range, "withRestrictions")) {
      for (const auto& [node, facet, argument] : axioms_.find({restriction, {}, {}})) {
        if (facet == axioms_.type()) continue;
        std::optional<Expression> test = tests_.facet(axioms_.terms().text(facet), argument);
        parts.push_back(test ? std::move(*test) : give_up());
      }
    }
    return all_of(std::move(parts));
  }

  const Axioms& axioms_;
  sparql::Slot slot_;
  Tests tests_;
  int ranges_ = 0;
  bool understood_ = true;
};

}  // namespace

std::optional<Expression> in_data_range(const Axioms& axioms, Value range, sparql::Slot slot) {
  return RangeReader(axioms, slot).whole(range);
}

Expression has_value(model::TermTable& terms, Value literal, sparql::Slot slot) {
  const Tests tests(terms, slot);
  const Value meaning = terms.denoted(literal);
  if (meaning.is_interned()) return tests.compared(Function::kSameTerm, literal);
  const std::string_view datatype = terms.datatype(literal);
  return all_of({tests.of_datatype(integer_type(datatype) != nullptr ? xsd::kDecimal : datatype),
                 tests.compared(Function::kEqual, literal)});
}

}  // namespace semcep::kb::entailment
