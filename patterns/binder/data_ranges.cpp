// Datatypes and facets as filters. A number belongs to a datatype by its value, however it is typed.
#include <algorithm>
#include <array>
#include <limits>

#include <fmt/core.h>

#include "model/vocabulary.h"
#include "patterns/binder/definitions.h"
#include "sparql/analysis.h"

namespace semcep::patterns::binder {
namespace {

using sparql::Expression;
using sparql::Function;
using sparql::make_call;
using sparql::make_constant;

constexpr std::string_view kLiteral = "http://www.w3.org/2000/01/rdf-schema#Literal";

struct NumericType {
  std::string_view name;
  bool is_whole = true;
  std::optional<std::int64_t> least;
  std::optional<std::int64_t> most;
};

template <typename T>
constexpr NumericType sized(std::string_view name) {
  return {name, true, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
}

constexpr std::array<NumericType, 16> kNumericTypes = {{
    {"double", false},
    {"float", false},
    {"decimal", false},
    {"integer"},
    {"nonNegativeInteger", true, 0},
    {"positiveInteger", true, 1},
    {"nonPositiveInteger", true, std::nullopt, 0},
    {"negativeInteger", true, std::nullopt, -1},
    {"unsignedLong", true, 0},
    sized<std::int64_t>("long"),
    sized<std::int32_t>("int"),
    sized<std::int16_t>("short"),
    sized<std::int8_t>("byte"),
    sized<std::uint32_t>("unsignedInt"),
    sized<std::uint16_t>("unsignedShort"),
    sized<std::uint8_t>("unsignedByte"),
}};

const NumericType* numeric_type(std::string_view iri) {
  if (!iri.starts_with(model::xsd::kPrefix)) return nullptr;
  const auto* found =
      std::ranges::find(kNumericTypes, iri.substr(model::xsd::kPrefix.size()), &NumericType::name);
  return found == kNumericTypes.end() ? nullptr : found;
}

Expression facet_test(const Expression& value, const syntax::Facet& facet, model::TermTable& terms) {
  if (facet.test == Function::kRegex) {
    const model::Value whole = terms.string(fmt::format("^({})$", terms.text(facet.limit.value)));
    return make_call(Function::kRegex, {make_call(Function::kStr, {value}), make_constant(whole)});
  }
  const Expression measure =
      facet.of_length ? make_call(Function::kStrLen, {make_call(Function::kStr, {value})}) : value;
  return make_call(facet.test, {measure, make_constant(facet.limit.value)});
}

void add_bounds(const Expression& value, const NumericType& type, std::vector<Expression>& tests) {
  const auto bound = [&](Function test, std::optional<std::int64_t> limit) {
    if (limit) tests.push_back(make_call(test, {value, make_constant(model::Value::integer(*limit))}));
  };
  if (type.is_whole)
    tests.push_back(make_call(Function::kEqual, {value, make_call(Function::kFloor, {value})}));
  bound(Function::kGreaterOrEqual, type.least);
  bound(Function::kLessOrEqual, type.most);
}

}  // namespace

bool is_datatype(std::string_view iri) {
  return iri.starts_with(model::xsd::kPrefix) || iri == kLiteral || iri == model::iri::kLangString;
}

bool is_numeric_datatype(std::string_view iri) { return numeric_type(iri) != nullptr; }

std::vector<Expression> range_tests(Slot value, std::string_view datatype,
                                    const std::vector<syntax::Facet>& facets, model::TermTable& terms) {
  const Expression variable = sparql::make_variable(value);
  std::vector<Expression> tests;
  if (const NumericType* type = numeric_type(datatype)) {
    add_bounds(variable, *type, tests);
    // Only a number can pass the others, but for `!=`.
    const bool is_implied = !tests.empty() || std::ranges::any_of(facets, [](const syntax::Facet& facet) {
      return facet.test != Function::kNotEqual;
    });
    if (!is_implied) tests.push_back(make_call(Function::kIsNumeric, {variable}));
  } else if (datatype == kLiteral) {
    tests.push_back(make_call(Function::kIsLiteral, {variable}));
  } else if (!datatype.empty()) {
    tests.push_back(make_call(
        Function::kEqual, {make_call(Function::kDatatype, {variable}), make_constant(terms.iri(datatype))}));
  }
  for (const syntax::Facet& facet : facets) tests.push_back(facet_test(variable, facet, terms));
  return tests;
}

}  // namespace semcep::patterns::binder
