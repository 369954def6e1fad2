#include "kb/endpoint/filters.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "model/text.h"
#include "model/vocabulary.h"
#include "sparql/printer.h"

namespace semcep::kb::endpoint {
namespace {

using model::Kind;
using model::Value;
using sparql::Expression;
using sparql::Function;
using Text = std::optional<std::string>;

// Virtuoso turns CONTAINS and its kin into LIKE, where other characters have meanings.
bool is_plain(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return model::is_digit(c) || (model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z') || c == ' ' ||
           c == '-';
  });
}

bool is_call(const Expression& expression, Function function) {
  return expression.op == Expression::Op::kCall && expression.function == function;
}

Value constant_of(const Expression& expression) {
  return expression.op == Expression::Op::kConstant ? expression.constant : Value();
}

class Relaxer {
 public:
  Relaxer(const std::function<std::string(sparql::Slot)>& name, const model::TermTable& terms)
      : name_(name), terms_(terms) {}

  [[nodiscard]] Text relax(const Expression& filter) const {
    if (filter.op != Expression::Op::kCall) return std::nullopt;
    const std::vector<Expression>& arguments = filter.arguments;
    switch (filter.function) {
      case Function::kAnd:
      case Function::kOr: return connective(arguments, filter.function == Function::kAnd);
      case Function::kIn: return one_of(arguments[0], std::span(arguments).subspan(1));
      case Function::kEqual:
      case Function::kSameTerm:
        return constant_of(arguments[0]).is_bound() ? equality(arguments[1], arguments[0])
                                                    : equality(arguments[0], arguments[1]);
      case Function::kLess: return ordering(arguments[0], arguments[1], true);
      case Function::kLessOrEqual: return ordering(arguments[0], arguments[1], false);
      case Function::kGreater: return ordering(arguments[1], arguments[0], true);
      case Function::kGreaterOrEqual: return ordering(arguments[1], arguments[0], false);
      case Function::kContains: return text_test("CONTAINS", arguments);
      case Function::kStrStarts: return text_test("STRSTARTS", arguments);
      default: return std::nullopt;
    }
  }

 private:
  [[nodiscard]] std::string variable(const Expression& expression) const {
    return expression.op == Expression::Op::kVariable ? name_(expression.slot) : "";
  }

  [[nodiscard]] Text plain_string(const Expression& expression) const {
    const Value value = constant_of(expression);
    if (value.kind() != Kind::kString || !is_plain(terms_.text(value))) return std::nullopt;
    return spellings(value, terms_).front();
  }

  [[nodiscard]] Text connective(std::span<const Expression> operands, bool is_and) const {
    std::vector<std::string> parts;
    for (const Expression& operand : operands) {
      Text part = relax(operand);
      if (part) parts.push_back(std::move(*part));
      if (!part && !is_and) return std::nullopt;
    }
    if (parts.empty()) return std::nullopt;
    return fmt::format("({})", fmt::join(parts, is_and ? " && " : " || "));
  }

  [[nodiscard]] Text one_of(const Expression& subject, std::span<const Expression> choices) const {
    std::vector<std::string> terms;
    for (const Expression& choice : choices) {
      const Value value = constant_of(choice);
      if (value.kind() != Kind::kIri && value.kind() != Kind::kString) return std::nullopt;
      std::ranges::move(spellings(value, terms_), std::back_inserter(terms));
    }
    if (terms.empty() || variable(subject).empty()) return std::nullopt;
    return fmt::format("({} IN ({}))", variable(subject), fmt::join(terms, ", "));
  }

  [[nodiscard]] Text equality(const Expression& subject, const Expression& constant) const {
    if (is_call(subject, Function::kLang) && !variable(subject.arguments[0]).empty()) {
      const Text tag = plain_string(constant);
      return tag ? Text(fmt::format("(LCASE(LANG({})) = {})", variable(subject.arguments[0]), *tag)) : tag;
    }
    // Given `=`, Virtuoso would answer with the constant in place of the number that it holds.
    const Text at_most = ordering(subject, constant, false);
    const Text at_least = ordering(constant, subject, false);
    if (at_most && at_least) return fmt::format("({} && {})", *at_most, *at_least);
    return one_of(subject, {&constant, 1});
  }

  // Servers differ in how finely they compare floats and decimals, so all but small integers get a margin.
  [[nodiscard]] Text ordering(const Expression& low, const Expression& high, bool is_strict) const {
    constexpr double kExactInFloat = 1 << 24;
    constexpr double kLargest = 1e18;
    constexpr double kFloatError = 1e-6;
    const bool is_upper = !variable(low).empty();
    const std::string name = variable(is_upper ? low : high);
    const Value bound = terms_.denoted(constant_of(is_upper ? high : low));
    if (name.empty() || !bound.is_number()) return std::nullopt;
    const double number = bound.to_double();
    if (std::isnan(number) || std::abs(number) > kLargest) return std::nullopt;
    const char sign = is_upper ? '<' : '>';
    if (bound.kind() == Kind::kInteger && std::abs(number) < kExactInFloat)
      return fmt::format("({} {}{} {})", name, sign, is_strict ? "" : "=", bound.as_integer());
    const double margin = std::abs(number) * kFloatError;
    return fmt::format("({} {}= {:e})", name, sign, is_upper ? number + margin : number - margin);
  }

  [[nodiscard]] Text text_test(std::string_view function, std::span<const Expression> arguments) const {
    const std::string name = variable(arguments[0]);
    const Text part = plain_string(arguments[1]);
    if (name.empty() || !part) return std::nullopt;
    return fmt::format("{}(STR({}), {})", function, name, *part);
  }

  const std::function<std::string(sparql::Slot)>& name_;
  const model::TermTable& terms_;
};

}  // namespace

std::vector<std::string> spellings(Value term, const model::TermTable& terms) {
  std::string text = sparql::to_sparql(term, {terms});
  if (term.kind() != Kind::kString) return {std::move(text)};
  return {text, fmt::format("{}^^<{}>", text, model::xsd::kString)};
}

Text relaxed_filter(const Expression& filter, const std::function<std::string(sparql::Slot)>& name,
                    const model::TermTable& terms) {
  return Relaxer(name, terms).relax(filter);
}

}  // namespace semcep::kb::endpoint
