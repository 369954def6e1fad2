#include "sparql/operators.h"

#include <cmath>
#include <string>
#include <tuple>

#include "model/lexical.h"
#include "model/vocabulary.h"
#include "sparql/functions/calendar.h"
#include "sparql/functions/inline_operators.h"
#include "sparql/functions/numbers.h"

namespace semcep::sparql {
namespace {

using model::Kind;
using model::TermTable;
using model::Value;

// Empty unless both lie in one ordered value space.
std::optional<std::partial_ordering> compare_values(Value left, Value right, const TermTable& terms) {
  const Value first = terms.denoted(left);
  const Value second = terms.denoted(right);
  if (first.is_number() && second.is_number())
    return compare_numbers(*as_number(left, terms), *as_number(right, terms));
  if (first.kind() == second.kind()) {
    if (first.kind() == Kind::kString) return terms.text(left) <=> terms.text(right);
    if (!first.is_interned()) return first.as_integer() <=> second.as_integer();
  }
  const auto one = as_moment(left, terms);
  const auto other = one ? as_moment(right, terms) : std::nullopt;
  if (other && one->type == other->type) return one->instant() <=> other->instant();
  return std::nullopt;
}

// RDFterm-equal (17.4.1.7): two literals that are different terms might still have one value.
bool known_to_differ(Value left, Value right, const TermTable& terms) {
  return !left.is_literal() || !right.is_literal() || !terms.language(left).empty() ||
         !terms.language(right).empty() || (as_moment(left, terms) && as_moment(right, terms));
}

bool is_boolean_or_numeric(std::string_view datatype) {
  return datatype == model::xsd::kBoolean || datatype == model::xsd::kDecimal ||
         datatype == model::xsd::kFloat || datatype == model::xsd::kDouble ||
         model::is_integer_datatype(datatype);
}

// In the order of ORDER BY.
enum class Rank : std::uint8_t {
  kUnbound,
  kBlank,
  kIri,
  kBoolean,
  kNumber,
  kNaN,
  kMoment,
  kDuration,
  kText,
  kTriple
};

Rank rank_of(Value value, const TermTable& terms) {
  const Value meaning = terms.denoted(value);
  switch (meaning.kind()) {
    case Kind::kUnbound: return Rank::kUnbound;
    case Kind::kBlank: return Rank::kBlank;
    case Kind::kIri: return Rank::kIri;
    case Kind::kTriple: return Rank::kTriple;
    case Kind::kBoolean: return Rank::kBoolean;
    case Kind::kInteger:
    case Kind::kDecimal: return Rank::kNumber;
    case Kind::kDouble: return std::isnan(meaning.as_double()) ? Rank::kNaN : Rank::kNumber;
    case Kind::kDateTime: return Rank::kMoment;
    case Kind::kDuration: return Rank::kDuration;
    case Kind::kString: return Rank::kText;
    default: return as_moment(value, terms) ? Rank::kMoment : Rank::kText;
  }
}

// Promotion to double would make the order intransitive. A long double tells all inline integers and
// decimals apart, and holds every double; the numbers beyond 64 bits follow their approximation.
std::weak_ordering order_numbers(const Number& left, const Number& right) {
  const auto key = [](const Number& number) {
    const bool is_real = number.value.kind() == Kind::kDouble;
    const long double value =
        is_real ? number.value.as_double() : static_cast<long double>(number.value.as_integer());
    long double divisor = 1;
    for (int place = 0; place < number.value.as_decimal().scale; ++place) divisor *= 10;
    return std::pair(value / divisor, !number.digits.empty());
  };
  auto ordering = key(left) <=> key(right);
  if (std::is_eq(ordering) && !left.digits.empty()) ordering = compare_numbers(left, right);
  if (std::is_eq(ordering)) return std::weak_ordering::equivalent;
  return std::is_lt(ordering) ? std::weak_ordering::less : std::weak_ordering::greater;
}

std::strong_ordering order_spellings(Value left, Value right, const TermTable& terms) {
  std::string left_text;
  std::string right_text;
  const model::TermView one = terms.view(left, left_text);
  const model::TermView other = terms.view(right, right_text);
  return std::tie(one.text, one.datatype, one.language) <=>
         std::tie(other.text, other.datatype, other.language);
}

// Triples are equal if their parts are, and else compare as the first parts that differ.
Value compare_triples(Function op, Value left, Value right, const TermTable& terms) {
  const auto one = terms.parts(left);
  const auto other = terms.parts(right);
  for (std::size_t at = 0; at < one.size(); ++at) {
    const Value equal = compare(Function::kEqual, one[at], other[at], terms);
    if (equal != Value::boolean(true)) return compare(op, one[at], other[at], terms);
  }
  return Value::boolean(relation_holds(op, false, false));
}

std::weak_ordering order_triples(Value left, Value right, const TermTable& terms) {
  const auto one = terms.parts(left);
  const auto other = terms.parts(right);
  for (std::size_t at = 0; at < one.size(); ++at) {
    if (const auto ordering = order_by_value(one[at], other[at], terms); std::is_neq(ordering))
      return ordering;
  }
  return std::weak_ordering::equivalent;
}

}  // namespace

Value compare(Function op, Value left, Value right, const TermTable& terms) {
  if (const Value result = compare_inline(op, left, right); result.is_bound()) return result;
  if (!left.is_bound() || !right.is_bound()) return {};
  if (left.kind() == Kind::kTriple && right.kind() == Kind::kTriple)
    return compare_triples(op, left, right, terms);
  if (const auto ordering = compare_values(left, right, terms)) {
    if (*ordering == std::partial_ordering::unordered) return Value::boolean(op == Function::kNotEqual);
    return Value::boolean(relation_holds(op, std::is_gt(*ordering), std::is_lt(*ordering)));
  }
  if (op != Function::kEqual && op != Function::kNotEqual) return {};
  if (left != right && !known_to_differ(left, right, terms)) return {};
  return Value::boolean((left == right) == (op == Function::kEqual));
}

Function mirrored(Function op) {
  switch (op) {
    case Function::kLess: return Function::kGreater;
    case Function::kLessOrEqual: return Function::kGreaterOrEqual;
    case Function::kGreater: return Function::kLess;
    case Function::kGreaterOrEqual: return Function::kLessOrEqual;
    default: return op;
  }
}

Value calculate(Function op, Value left, Value right, TermTable& terms) {
  if (const Value result = calculate_inline(op, left, right); result.is_bound()) return result;
  const auto first = as_number(left, terms);
  const auto second = as_number(right, terms);
  return first && second ? calculate_numbers(op, *first, *second, terms)
                         : calculate_times(op, left, right, terms);
}

std::optional<bool> effective_boolean(Value value, const TermTable& terms) {
  const Value meaning = terms.denoted(value);
  switch (meaning.kind()) {
    case Kind::kBoolean:
    case Kind::kInteger:
    case Kind::kDecimal: return meaning.as_integer() != 0;
    case Kind::kDouble: return meaning.as_double() != 0 && !std::isnan(meaning.as_double());
    case Kind::kString: return !terms.text(value).empty();
    case Kind::kLiteral:
      if (!terms.language(value).empty()) return !terms.text(value).empty();
      if (is_boolean_or_numeric(terms.datatype(value))) return false;  // malformed
      return std::nullopt;
    default: return std::nullopt;
  }
}

std::weak_ordering order_by_value(Value left, Value right, const TermTable& terms) {
  if (left == right) return std::weak_ordering::equivalent;
  if (left.kind() == right.kind()) {  // the common cases, without ranks and spellings
    if (left.kind() == Kind::kInteger || left.kind() == Kind::kDateTime)
      return left.as_integer() <=> right.as_integer();
    if (left.kind() == Kind::kIri || left.kind() == Kind::kString)
      return terms.text(left) <=> terms.text(right);
  }
  const Rank rank = rank_of(left, terms);
  if (const auto by_rank = rank <=> rank_of(right, terms); std::is_neq(by_rank)) return by_rank;
  switch (rank) {
    case Rank::kBoolean:
    case Rank::kDuration: return terms.denoted(left).as_integer() <=> terms.denoted(right).as_integer();
    case Rank::kNumber: return order_numbers(*as_number(left, terms), *as_number(right, terms));
    case Rank::kTriple: return order_triples(left, right, terms);
    case Rank::kNaN: return std::weak_ordering::equivalent;
    case Rank::kMoment: return as_moment(left, terms)->instant() <=> as_moment(right, terms)->instant();
    default: return order_spellings(left, right, terms);
  }
}

std::strong_ordering order(Value left, Value right, const TermTable& terms) {
  if (left == right) return std::strong_ordering::equal;
  const auto by_value = order_by_value(left, right, terms);
  if (std::is_eq(by_value)) return order_spellings(left, right, terms);
  return std::is_lt(by_value) ? std::strong_ordering::less : std::strong_ordering::greater;
}

std::uint64_t hash_by_value(Value value, const TermTable& terms) {
  if (value.kind() == Kind::kTriple) {
    std::uint64_t hash = 0;
    for (const Value part : terms.parts(value)) hash = model::mix(hash, hash_by_value(part, terms));
    return hash;
  }
  const Value meaning = terms.denoted(value);
  if (meaning.is_number()) {
    const double real = (value.is_interned() ? as_number(value, terms)->value : value).to_double();
    return Value::real(real == 0 ? 0.0 : real).hash();
  }
  if (meaning.kind() != Kind::kLiteral) return meaning.hash();
  const auto moment = as_moment(value, terms);
  return moment ? model::mix(moment->instant().first, moment->instant().second) : value.hash();
}

}  // namespace semcep::sparql
