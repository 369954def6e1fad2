#include "patterns/binder/types.h"

#include <array>

#include "model/lexical.h"
#include "model/vocabulary.h"

namespace semcep::patterns::binder {
namespace {

using sparql::Expression;
using sparql::Function;

Family family_of_value(model::Value value) {
  if (value.is_number()) return Family::kNumber;
  switch (value.kind()) {
    case model::Kind::kBoolean: return Family::kBoolean;
    case model::Kind::kDateTime: return Family::kTime;
    case model::Kind::kDuration: return Family::kDuration;
    case model::Kind::kString: return Family::kString;
    case model::Kind::kIri: return Family::kIri;
    default: return Family::kUnknown;
  }
}

Family family_of_datatype(std::string_view datatype) {
  namespace xsd = model::xsd;
  if (datatype == xsd::kString) return Family::kString;
  if (datatype == xsd::kBoolean) return Family::kBoolean;
  if (datatype == xsd::kDateTime) return Family::kTime;
  if (datatype == xsd::kDayTimeDuration) return Family::kDuration;
  const bool numeric = datatype == xsd::kDecimal || datatype == xsd::kDouble || datatype == xsd::kFloat ||
                       model::is_integer_datatype(datatype);
  return numeric ? Family::kNumber : Family::kUnknown;
}

Family family_of_arithmetic(Function op, Family left, Family right) {
  using enum Family;
  if (left == kNumber && right == kNumber) return kNumber;
  if (left == kTime && right == kTime) return op == Function::kSubtract ? kDuration : kUnknown;
  if (left == kDuration && right == kDuration) return op == Function::kDivide ? kNumber : kDuration;
  const auto is_pair = [&](Family other) {
    return (left == kDuration && right == other) || (left == other && right == kDuration);
  };
  if (is_pair(kTime)) return kTime;
  return is_pair(kNumber) ? kDuration : kUnknown;
}

// For the functions whose result is of one family whatever they are given.
Family family_of_result(Function function) {
  using enum Function;
  // clang-format off
  switch (function) {
    case kOr: case kAnd: case kNot: case kEqual: case kNotEqual: case kLess: case kLessOrEqual: case kGreater:
    case kGreaterOrEqual: case kIn: case kNotIn: case kBound: case kSameTerm: case kIsIri: case kIsBlank:
    case kIsLiteral: case kIsNumeric: case kStrStarts: case kStrEnds: case kContains: case kLangMatches:
    case kRegex: case kIsTriple:
      return Family::kBoolean;
    case kStrLen: case kRound: case kCeil: case kFloor: case kYear: case kMonth: case kDay: case kHours:
    case kMinutes: case kSeconds: case kPi: case kExp: case kExp10: case kLog: case kLog10: case kPow:
    case kSqrt: case kSin: case kCos: case kTan: case kAsin: case kAcos: case kAtan: case kAtan2:
      return Family::kNumber;
    case kStr: case kLang: case kSubstr: case kUcase: case kLcase: case kStrBefore: case kStrAfter:
    case kEncodeForUri: case kConcat: case kReplace: case kTz: case kMd5: case kSha1: case kSha256:
    case kSha384: case kSha512:
      return Family::kString;
    case kIri: case kDatatype: return Family::kIri;
    case kTimezone: return Family::kDuration;
    default: return Family::kUnknown;
  }
  // clang-format on
}

Family family_of_call(const Expression& call, const Families& slots, const model::TermTable& terms) {
  const auto argument = [&](std::size_t i) { return family_of(call.arguments.at(i), slots, terms); };
  switch (call.function) {
    case Function::kAdd:
    case Function::kSubtract:
    case Function::kMultiply:
    case Function::kDivide: return family_of_arithmetic(call.function, argument(0), argument(1));
    case Function::kPlus:
    case Function::kNegate:
    case Function::kAbs: return argument(0);
    case Function::kIf: {
      const Family then = argument(1);
      return then == argument(2) ? then : Family::kUnknown;
    }
    case Function::kCast: return family_of_datatype(terms.text(call.constant));
    default: return family_of_result(call.function);
  }
}

struct Wording {
  std::string_view noun;
  std::string_view conversion;
};

// In the order of Family.
constexpr std::array<Wording, 7> kWordings = {{
    {"a value", ""},
    {"a boolean", "a boolean is true, false or a comparison"},
    {"a number", "a number is written without quotes, and xsd:double(...) reads one from a string"},
    {"a time",
     R"(a time is written "2024-01-31T09:30:00Z"^^xsd:dateTime, and two times subtract to a duration)"},
    {"a duration", "a duration has a unit, as in 30s or 10m"},
    {"a string", "a string is written in quotes, and STR(...) makes one of any value"},
    {"an IRI", "an IRI is written <...> or with a prefix, and IRI(...) makes one of a string"},
}};

}  // namespace

Family family_of(model::AttributeType type) {
  switch (type) {
    case model::AttributeType::kTimestamp: return Family::kTime;
    case model::AttributeType::kString: return Family::kString;
    case model::AttributeType::kBoolean: return Family::kBoolean;
    case model::AttributeType::kIri: return Family::kIri;
    case model::AttributeType::kAny: return Family::kUnknown;
    default: return Family::kNumber;
  }
}

Family family_of(sparql::Slot slot, const Families& slots) {
  return slot < slots.size() ? slots[slot] : Family::kUnknown;
}

Family family_of(const Expression& expression, const Families& slots, const model::TermTable& terms) {
  switch (expression.op) {
    case Expression::Op::kConstant: return family_of_value(terms.denoted(expression.constant));
    case Expression::Op::kVariable: return family_of(expression.slot, slots);
    case Expression::Op::kCall: return family_of_call(expression, slots, terms);
    case Expression::Op::kExists: return Family::kBoolean;
    default: return Family::kUnknown;
  }
}

Family family_of(sparql::Aggregate aggregate, Family argument) {
  return aggregate == sparql::Aggregate::kCount ? Family::kNumber : argument;
}

std::string_view describe(Family family) { return kWordings[static_cast<std::size_t>(family)].noun; }

std::string_view conversion_hint(Family wanted) {
  return kWordings[static_cast<std::size_t>(wanted)].conversion;
}

}  // namespace semcep::patterns::binder
