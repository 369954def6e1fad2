#include "sparql/functions/call.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <numbers>
#include <random>
#include <string>

#include <fmt/core.h>

#include "model/text.h"
#include "model/vocabulary.h"
#include "sparql/functions/calendar.h"
#include "sparql/functions/casts.h"
#include "sparql/functions/extensions.h"
#include "sparql/functions/numbers.h"
#include "sparql/functions/strings.h"
#include "sparql/operators.h"
#include "sparql/parser.h"

namespace semcep::sparql {
namespace {

using model::Kind;
using model::TermTable;
using model::Value;
using Arguments = std::span<const Value>;

std::mt19937_64& random_bits() {
  thread_local std::mt19937_64 generator = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  return generator;
}

// Version 4 of RFC 4122.
std::string random_uuid() {
  const std::uint64_t high = random_bits()();
  const std::uint64_t low = random_bits()();
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xFFFF, high & 0xFFF,
                     0x8000 | low >> 50, low & 0xFFFF'FFFF'FFFF);
}

Value now() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return Value::date_time(std::chrono::nanoseconds(since_epoch).count());
}

bool is_language_tag(std::string_view tag) {
  char before = '-';
  bool in_first_part = true;
  for (const char c : tag) {
    const bool is_letter = model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z';
    if (c == '-' ? before == '-' : !is_letter && (in_first_part || !model::is_digit(c))) return false;
    in_first_part = in_first_part && c != '-';
    before = c;
  }
  return before != '-';
}

Value make_iri(Value reference, Value base, TermTable& terms) {
  if (reference.kind() != Kind::kString) return reference.kind() == Kind::kIri ? reference : Value();
  if (!base.is_bound() || terms.text(base).empty()) return terms.iri(terms.text(reference));
  return terms.iri(resolve_iri(terms.text(base), terms.text(reference)));
}

Value make_blank(Arguments arguments, TermTable& terms) {
  if (!arguments.empty() && arguments[0].kind() != Kind::kString) return {};
  if (arguments.size() < 2) return fresh_blank(terms);
  const Value digest = call_on_strings(Function::kSha1, arguments, terms);  // fit for a label
  return terms.blank(fmt::format("{}_{}", terms.text(arguments[1]), terms.text(digest)));
}

Value make_literal(Function function, Value text, Value qualifier, TermTable& terms) {
  if (text.kind() != Kind::kString) return {};
  if (function == Function::kStrDt) {
    const bool is_datatype = qualifier.kind() == Kind::kIri && !terms.text(qualifier).starts_with('@') &&
                             terms.text(qualifier) != model::iri::kLangString;
    return is_datatype ? terms.literal(terms.text(text), terms.text(qualifier)) : Value();
  }
  const bool is_tag = qualifier.kind() == Kind::kString && is_language_tag(terms.text(qualifier));
  return is_tag ? terms.tagged(terms.text(text), terms.text(qualifier)) : Value();
}

// 17.4.2
Value call_on_terms(Function function, Arguments arguments, Value constant, TermTable& terms) {
  const Value term = arguments.empty() ? Value() : arguments[0];
  switch (function) {
    case Function::kIsIri: return Value::boolean(term.kind() == Kind::kIri);
    case Function::kIsBlank: return Value::boolean(term.kind() == Kind::kBlank);
    case Function::kIsLiteral: return Value::boolean(term.is_literal());
    case Function::kIsNumeric: return Value::boolean(terms.denoted(term).is_number());
    case Function::kStr:
      if (term.kind() == Kind::kString) return term;
      if (term.kind() == Kind::kBlank || term.kind() == Kind::kTriple) return {};
      return term.is_interned() ? terms.string(terms.text(term)) : terms.string(terms.lexical_form(term));
    case Function::kLang: return term.is_literal() ? terms.string(terms.language(term)) : Value();
    case Function::kDatatype: return term.is_literal() ? terms.iri(terms.datatype(term)) : Value();
    case Function::kIri: return make_iri(term, constant, terms);
    case Function::kBnode: return make_blank(arguments, terms);
    case Function::kUuid: return terms.iri("urn:uuid:" + random_uuid());
    case Function::kStrUuid: return terms.string(random_uuid());
    default: return make_literal(function, term, arguments[1], terms);
  }
}

Value call_on_triples(Function function, Arguments arguments, TermTable& terms) {
  if (function == Function::kTriple) return terms.triple(arguments[0], arguments[1], arguments[2]);
  const bool is_triple = arguments[0].kind() == Kind::kTriple;
  if (function == Function::kIsTriple) return Value::boolean(is_triple);
  if (!is_triple) return {};
  const auto [subject, predicate, object] = terms.parts(arguments[0]);
  if (function == Function::kSubject) return subject;
  return function == Function::kPredicate ? predicate : object;
}

double mathematics(Function function, double x, double y) {
  switch (function) {
    case Function::kExp: return std::exp(x);
    case Function::kExp10: return std::pow(10.0, x);
    case Function::kLog: return std::log(x);
    case Function::kLog10: return std::log10(x);
    case Function::kPow: return std::pow(x, y);
    case Function::kSqrt: return std::sqrt(x);
    case Function::kSin: return std::sin(x);
    case Function::kCos: return std::cos(x);
    case Function::kTan: return std::tan(x);
    case Function::kAsin: return std::asin(x);
    case Function::kAcos: return std::acos(x);
    case Function::kAtan: return std::atan(x);
    default: return std::atan2(x, y);
  }
}

Value call_on_numbers(Function function, Arguments arguments, TermTable& terms) {
  const auto first = as_number(arguments.front(), terms);
  const auto last = as_number(arguments.back(), terms);
  if (!first || !last) return {};
  if (function < Function::kExp) return transform_number(function, *first, terms);
  return Value::real(mathematics(function, first->value.to_double(), last->value.to_double()));
}

// The signs, and ABS, also take a duration.
Value call_on_magnitude(Function function, Arguments arguments, TermTable& terms) {
  const Value span = terms.denoted(arguments[0]);
  if (span.kind() != Kind::kDuration) return call_on_numbers(function, arguments, terms);
  const bool flips = function == Function::kNegate || (function == Function::kAbs && span.as_duration() < 0);
  return flips ? calculate(Function::kSubtract, Value::duration(0), span, terms) : span;
}

Value negation(Value value, const TermTable& terms) {
  const auto truth = effective_boolean(value, terms);
  return truth ? Value::boolean(!*truth) : Value();
}

}  // namespace

Value fresh_blank(TermTable& terms) {
  static std::atomic<std::uint64_t> count = 0;
  return terms.blank(fmt::format("new.{}", count++));
}

Value call(Function function, Arguments arguments, Value constant, TermTable& terms) {
  if (function == Function::kBound) return Value::boolean(arguments[0].is_bound());
  if (!std::ranges::all_of(arguments, &Value::is_bound)) return {};
  switch (function) {
    case Function::kNot: return negation(arguments[0], terms);
    case Function::kSameTerm: return Value::boolean(arguments[0] == arguments[1]);
    case Function::kPlus:
    case Function::kNegate:
    case Function::kAbs: return call_on_magnitude(function, arguments, terms);
    case Function::kRand: return Value::real(static_cast<double>(random_bits()() >> 11) * 0x1p-53);
    case Function::kNow: return now();
    case Function::kPi: return Value::real(std::numbers::pi);
    case Function::kExtension: return call_extension(constant, arguments, terms);
    case Function::kCast:
      return arguments.size() == 1 ? cast(arguments[0], terms.text(constant), terms) : Value();
    default: break;
  }
  const auto among = [function](Function first, Function last) {
    return function >= first && function <= last;
  };
  if (among(Function::kIsIri, Function::kStrUuid)) return call_on_terms(function, arguments, constant, terms);
  if (among(Function::kStrLen, Function::kLangMatches) || among(Function::kMd5, Function::kSha512))
    return call_on_strings(function, arguments, terms);
  if (among(Function::kRound, Function::kFloor) || among(Function::kExp, Function::kAtan2))
    return call_on_numbers(function, arguments, terms);
  if (among(Function::kYear, Function::kTz)) return part_of_moment(function, arguments[0], terms);
  if (among(Function::kTriple, Function::kIsTriple)) return call_on_triples(function, arguments, terms);
  return {};
}

}  // namespace semcep::sparql
