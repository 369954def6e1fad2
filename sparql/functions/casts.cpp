#include "sparql/functions/casts.h"

#include <optional>
#include <string>

#include "model/lexical.h"
#include "model/text.h"
#include "model/vocabulary.h"
#include "sparql/functions/calendar.h"
#include "sparql/functions/numbers.h"
#include "sparql/operators.h"

namespace semcep::sparql {
namespace {

namespace xsd = model::xsd;
using model::Kind;
using model::TermTable;
using model::Value;

std::optional<NumberType> number_type(std::string_view datatype) {
  if (datatype == xsd::kDouble) return NumberType::kDouble;
  if (datatype == xsd::kDecimal) return NumberType::kDecimal;
  if (datatype == xsd::kFloat) return NumberType::kFloat;
  if (model::is_integer_datatype(datatype)) return NumberType::kInteger;
  return std::nullopt;
}

Value to_string(Value value, TermTable& terms) {
  if (const auto number = as_number(value, terms)) {
    const Value canonical = convert_number(*number, number->type, terms);
    std::string text = terms.lexical_form(canonical.is_bound() ? canonical : value);
    if (text.ends_with(".0")) text.resize(text.size() - 2);
    return terms.string(text);
  }
  if (!value.is_bound() || value.kind() == Kind::kBlank || value.kind() == Kind::kTriple) return {};
  const Value meaning = terms.denoted(value);
  return terms.string(terms.lexical_form(meaning.kind() == Kind::kDateTime ? value : meaning));
}

Value to_number(Value value, NumberType type, std::string_view datatype, TermTable& terms) {
  const Value meaning = terms.denoted(value);
  const auto number = as_number(
      meaning.kind() == Kind::kBoolean ? Value::integer(meaning.as_boolean() ? 1 : 0) : value, terms);
  const Value result = number ? convert_number(*number, type, terms) : Value();
  if (!result.is_bound() || terms.datatype(result) == datatype) return result;
  const Value derived = terms.literal(terms.lexical_form(result), datatype);
  return terms.denoted(derived).is_number() ? derived : Value();
}

}  // namespace

Value cast(Value value, std::string_view datatype, TermTable& terms) {
  if (datatype == xsd::kString) return to_string(value, terms);
  if (value.kind() == Kind::kString) value = terms.literal(model::trimmed(terms.text(value)), datatype);
  if (const auto type = number_type(datatype)) return to_number(value, *type, datatype, terms);
  if (datatype == xsd::kDateTime || datatype == xsd::kDate) {
    const auto moment = as_moment(value, terms);
    return moment ? convert_moment(*moment, datatype, terms) : Value();
  }
  const Value meaning = terms.denoted(value);
  if (datatype == xsd::kBoolean && meaning.is_number())
    return Value::boolean(*effective_boolean(meaning, terms));
  return model::inline_datatype(meaning.kind()) == datatype ? meaning : Value();
}

}  // namespace semcep::sparql
