#include "patterns/syntax/rule_reader.h"

#include <algorithm>

#include <fmt/core.h>

#include "patterns/wording.h"
#include "sparql/analysis.h"
#include "sparql/functions/extensions.h"
#include "sparql/functions/tracking.h"
#include "sparql/syntax/functions.h"

namespace semcep::patterns::syntax {
namespace {

using sparql::Expression;
using sparql::Function;
using Role = sparql::Variable::Role;

[[noreturn]] void refuse(model::Span span, std::string message, std::string hint) {
  throw model::SyntaxError({span, std::move(message), std::move(hint)});
}

Expression located(Expression expression, model::Span span) {
  expression.span = span;
  return expression;
}

}  // namespace

std::size_t RuleReader::next() const {
  const std::string_view text = context_.text;
  for (std::size_t at = offset_;; at = text.find('\n', at)) {
    at = std::min(text.find_first_not_of(" \t\r\n", at), text.size());
    const bool is_directive = at + 1 < text.size() && sparql::is_ascii_letter(text[at + 1]);
    if (text.substr(at).starts_with("%*") && text.find("*%", at + 2) != std::string_view::npos &&
        text.find("*%", at + 2) > text.find('\n', at))
      refuse(scanner_.span(at, at + 2), "a comment ends with its line", "start each line with %");
    if (!scanner_.starts_with(at, '%') && (!scanner_.starts_with(at, '#') || is_directive)) return at;
  }
}

void RuleReader::go_back(Place place) {
  offset_ = place.offset;
  wording_.resize(place.wording);
  variables_.resize(place.variables);
}

void RuleReader::consume(std::size_t begin, std::size_t end) {
  wording_.append(context_.text.substr(begin, end - begin)).append(" ");
  offset_ = end;
}

bool RuleReader::sees(std::string_view token) const {
  const std::size_t at = next();
  if (!context_.text.substr(at).starts_with(token)) return false;
  if (!sparql::is_ascii_letter(token.back())) return true;
  const std::size_t word = at + (token.starts_with('#') ? 1 : 0);
  return scanner_.word(word)->end == at + token.size() && !resource_at(at);
}

bool RuleReader::take(std::string_view token) {
  if (!sees(token)) return false;
  consume(next(), next() + token.size());
  return true;
}

void RuleReader::expect(std::string_view token, std::string_view what, std::string hint) {
  if (!take(token)) fail(what.empty() ? fmt::format("'{}'", token) : what, std::move(hint));
}

void RuleReader::fail(std::string_view what, std::string hint) const {
  const std::size_t at = next();
  if (!scanner_.starts_with(at, '#')) throw scanner_.expected(at, what, std::move(hint));
  const model::Span span = scanner_.span(at, scanner_.word(at + 1)->end);
  refuse(
      span,
      fmt::format("expected {}, found '{}'", what, model::printable(context_.text.substr(at, span.end - at))),
      sees("#show") ? "end the rule before it with '.'"
                    : "rules have #show and #unbound, and a comment starts with %");
}

bool RuleReader::take_count_mark() {
  const std::size_t at = context_.text.find_first_not_of(" \t", offset_);
  if (!scanner_.starts_with(at, '#')) return false;
  consume(at, at + 1);
  return true;
}

// Neither `a:-b` nor `other::a` has a prefixed name.
std::optional<sparql::Token> RuleReader::resource_at(std::size_t at) const {
  if (scanner_.starts_with(at, '<')) return scanner_.iri(at);
  std::optional<sparql::Token> name = scanner_.prefixed_name(at);
  if (!name) return std::nullopt;
  const std::size_t colon = context_.text.find(':', at);
  if (scanner_.starts_with(colon + 1, '-') || scanner_.starts_with(colon + 1, ':')) return std::nullopt;
  if (const std::size_t twice = context_.text.substr(0, name->end).find("::", colon);
      twice != std::string_view::npos)
    name->end = twice;
  return name;
}

std::optional<std::string> RuleReader::name() {
  std::optional<sparql::Token> token = resource_at(next()) ? std::nullopt : scanner_.name(next());
  if (!token) return std::nullopt;
  consume(next(), token->end);
  return std::move(token->value);
}

std::optional<sparql::Node> RuleReader::qualifier() {
  const std::size_t at = next();
  const std::optional<sparql::Token> resource = resource_at(at);
  const std::optional<sparql::Token> token = resource ? resource : scanner_.name(at);
  if (!token || !context_.text.substr(token->end).starts_with("::")) return std::nullopt;
  sparql::Node node =
      resource ? constant_until(token->end)
               : sparql::Node{sparql::kNoSlot, context_.terms.string(*name()), scanner_.span(at, token->end)};
  expect("::");
  return node;
}

sparql::Node RuleReader::constant_until(std::size_t end) {
  sparql::ParseContext clipped = context_;
  clipped.text = context_.text.substr(0, end);
  offset_ = next();
  const sparql::Node node = sparql::parse_node(clipped, offset_);
  if (node.is_variable()) {
    const std::string& name = variables_[node.slot].name;
    refuse(node.span, fmt::format("${} is not declared", name),
           fmt::format("write PARAM {} = ... before its use", name));
  }
  wording_ += context_.terms.to_ntriples(node.constant) + " ";
  return node;
}

sparql::Node RuleReader::amount() {
  const std::size_t at = next();
  for (const auto scan : {&sparql::Scanner::duration, &sparql::Scanner::number, &sparql::Scanner::variable}) {
    if (const auto token = (scanner_.*scan)(at); token && !scanner_.starts_with(at, '?'))
      return constant_until(token->end);
  }
  fail("the length of a window", "such as [3 sec], or [3 #] for three events");
}

Slot RuleReader::slot_of(const std::string& name, model::Span span) {
  const Role role = name == "_" ? Role::kHidden : Role::kNamed;
  const auto known = std::ranges::find_if(variables_, [&](const sparql::Variable& each) {
    return each.role == Role::kNamed && each.name == name;
  });
  const auto slot = static_cast<Slot>(known - variables_.begin());
  if (known == variables_.end()) variables_.push_back({name, role, span});
  return slot;
}

Slot RuleReader::variable() {
  const Expression found = primary();
  if (found.op != Expression::Op::kVariable)
    refuse(found.span, "a variable is needed here", "one starts with a capital or '?'");
  return found.slot;
}

Expression RuleReader::sparql_expression() {
  const std::size_t begin = offset_ = next();
  Expression expression = sparql::parse_expression(context_, offset_);
  wording_ += wording_of(context_, begin, offset_);
  return expression;
}

// Every operator deepens the tree, so this bounds the recursion of all that walks it.
void RuleReader::deepen() {
  if (++depth_ > kDeepest)
    refuse(scanner_.span(offset_ - 1, offset_),
           fmt::format("this term has more than {} operations", kDeepest), "give a part of it a variable");
}

RuleTerm RuleReader::term() {
  depth_ = 0;
  RuleTerm found{sum()};
  if (take("..")) found.last = sum();
  return found;
}

Expression RuleReader::sum() {
  const std::size_t begin = next();
  Expression left = product();
  for (bool adds = false; (adds = take("+")) || take("-");) {
    deepen();
    Expression right = product();
    left = located(
        sparql::make_call(adds ? Function::kAdd : Function::kSubtract, {std::move(left), std::move(right)}),
        span_from(begin));
  }
  return left;
}

Expression RuleReader::product() {
  const std::size_t begin = next();
  Expression left = factor();
  for (char op = 0; (op = take("*") ? '*' : take("/") ? '/' : take("\\") ? '\\' : '\0') != 0;) {
    deepen();
    std::vector<Expression> operands{std::move(left), factor()};
    left = op == '*' ? sparql::make_call(Function::kMultiply, std::move(operands))
                     : sparql::make_extension(op == '/' ? sparql::kQuotient : sparql::kRemainder,
                                              std::move(operands), context_.terms);
    left.span = span_from(begin);
  }
  return left;
}

Expression RuleReader::factor() {
  const std::size_t begin = next();
  Expression base = primary();
  if (!take("**")) return base;
  deepen();
  Expression exponent = factor();
  return located(
      sparql::make_extension(sparql::kPower, {std::move(base), std::move(exponent)}, context_.terms),
      span_from(begin));
}

Expression RuleReader::primary() {
  const std::size_t at = next();
  const auto constant = [&](std::size_t end) {
    const model::Value value = constant_until(end).constant;
    return located(sparql::make_constant(value), span_from(at));
  };
  if (const auto duration = scanner_.number(at) ? scanner_.duration(at) : std::nullopt)
    return constant(duration->end);
  if (const auto number = scanner_.number(at); number && !scanner_.duration(at + 1))
    return constant(number->end);
  if (const auto resource = resource_at(at)) return constant(resource->end);
  if (scanner_.string(at) || scanner_.starts_with(at, '$')) return constant(context_.text.size());
  if (take("#unbound")) return located(sparql::make_constant({}), span_from(at));
  for (const auto& [opening, closing, function] :
       {std::tuple("(", ")", Function::kPlus), {"|", "|", Function::kAbs}, {"-", "", Function::kNegate}}) {
    if (!take(opening)) continue;
    deepen();
    Expression inner = function == Function::kNegate ? primary() : sum();
    if (function != Function::kNegate) expect(closing);
    return located(
        function == Function::kPlus ? std::move(inner) : sparql::make_call(function, {std::move(inner)}),
        span_from(at));
  }
  return word_term(at);
}

Expression RuleReader::word_term(std::size_t begin) {
  if (const auto variable = scanner_.variable(begin)) {
    consume(begin, variable->end);
    return located(sparql::make_variable(slot_of(variable->value, span_from(begin))), span_from(begin));
  }
  const bool is_marked = take("@");
  const bool is_quoted = scanner_.starts_with(next(), '`');
  const std::optional<std::string> word = name();
  if (!word) fail(is_marked ? "the name of a function" : "a term");
  if (is_marked || (sees("(") && sparql::is_tracking_function(*word))) return call(*word, begin);
  if (sees("(")) {
    refuse(span_from(begin), "terms do not nest",
           "give its parts as further arguments; a function is called as @name(...)");
  }
  const bool is_variable =
      !is_quoted && (word->starts_with('_') || model::to_lower(word->front()) != word->front());
  if (is_variable) return located(sparql::make_variable(slot_of(*word, span_from(begin))), span_from(begin));
  const bool is_truth = *word == "true" || *word == "false";
  return located(
      sparql::make_constant(is_truth ? model::Value::boolean(*word == "true") : context_.terms.string(*word)),
      span_from(begin));
}

Expression RuleReader::call(const std::string& name, std::size_t begin) {
  const model::Span named = span_from(begin);
  deepen();
  std::vector<Expression> arguments;
  expect("(");
  while (!take(")")) {
    if (!arguments.empty()) expect(",", "',' or ')'");
    arguments.push_back(sum());
  }
  if (sparql::tracking_function_takes(name, arguments.size()) ||
      (name == sparql::kTimeOfPoint && arguments.size() == 1))
    return located(sparql::make_extension(name, std::move(arguments), context_.terms), span_from(begin));

  std::vector<std::string> names{std::string(sparql::kTimeOfPoint)};
  for (const sparql::syntax::FunctionSyntax& each : sparql::syntax::functions()) {
    if (each.notation < sparql::syntax::Notation::kKeyword) continue;
    names.push_back(model::lowered(each.name));
    if (!model::equal_ignoring_case(each.name, name)) continue;
    if (arguments.size() >= each.min_arguments && arguments.size() <= each.max_arguments)
      return located(sparql::make_call(each.function, std::move(arguments)), span_from(begin));
  }
  const std::optional<std::string> near = model::closest_name(name, names);
  refuse(named,
         fmt::format("there is no function @{} of {}", model::printable(name),
                     model::counted(arguments.size(), "argument")),
         near && *near != name ? fmt::format("did you mean @{}?", *near)
                               : "the functions are those of SPARQL, and those for tracking");
}

}  // namespace semcep::patterns::syntax
