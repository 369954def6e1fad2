// What grammar.cpp adds to Spirit X3. There is no skipper: each terminal skips the space before it, so
// that a rule ends at its last token.
#pragma once

#include <string>
#include <utility>

#include <boost/spirit/home/x3.hpp>

#include "patterns/syntax/reader.h"

namespace semcep::patterns::syntax {

namespace x3 = boost::spirit::x3;

struct State {
  Reader reader;
  int depth = 0;

  [[nodiscard]] std::size_t offset_of(const char* position) const { return position - reader.text().data(); }
};

State& state_of(const auto& context) { return x3::get<State>(context); }

// Runs one of Reader's methods at `first`.
auto read_at(const char*& first, const auto& context, auto method, auto... arguments) {
  const State& state = state_of(context);
  std::size_t offset = state.offset_of(first);
  auto found = (state.reader.*method)(offset, arguments...);
  first = state.reader.text().data() + offset;
  return found;
}

template <typename T>
struct Terminal : x3::parser<Terminal<T>> {
  using attribute_type = T;
  using Method = std::optional<T> (Reader::*)(std::size_t&) const;
  Method method;

  constexpr explicit Terminal(Method read) : method(read) {}

  bool parse(const char*& first, const char* /*last*/, const auto& context, auto& /*rule*/,
             auto& attribute) const {
    auto found = read_at(first, context, method);
    if (found) attribute = std::move(*found);
    return found.has_value();
  }
};

// A keyword or a punctuation mark. Its attribute is its span.
struct Token : x3::parser<Token> {
  using attribute_type = model::Span;
  std::string_view spelling;

  constexpr explicit Token(std::string_view text) : spelling(text) {}

  bool parse(const char*& first, const char* /*last*/, const auto& context, auto& /*rule*/,
             auto& attribute) const {
    const auto found = read_at(first, context, &Reader::token, spelling);
    if (found) attribute = *found;
    return found.has_value();
  }
};

constexpr Token operator""_t(const char* text, std::size_t length) { return Token({text, length}); }

// An expectation point that says in the user's words what is missing.
template <typename Subject>
struct Must : x3::unary_parser<Subject, Must<Subject>> {
  static constexpr bool is_pass_through_unary = true;
  std::string_view what;
  std::string_view hint;

  constexpr Must(const Subject& subject, std::string_view expected, std::string_view advice = {})
      : x3::unary_parser<Subject, Must>(subject), what(expected), hint(advice) {}

  bool parse(const char*& first, const char* last, const auto& context, auto& rule, auto& attribute) const {
    if (this->subject.parse(first, last, context, rule, attribute)) return true;
    const State& state = state_of(context);
    throw state.reader.scanner().expected(state.offset_of(first), what, std::string(hint));
  }
};

// Bounds the recursion that passes through it, which X3 does not.
template <typename Subject>
struct Nested : x3::unary_parser<Subject, Nested<Subject>> {
  static constexpr bool is_pass_through_unary = true;
  static constexpr int kDeepest = 64;
  std::string_view what;
  std::string_view hint;

  constexpr Nested(const Subject& subject, std::string_view things, std::string_view advice)
      : x3::unary_parser<Subject, Nested>(subject), what(things), hint(advice) {}

  bool parse(const char*& first, const char* last, const auto& context, auto& rule, auto& attribute) const {
    State& state = state_of(context);
    if (++state.depth > kDeepest) {
      const std::size_t at = state.offset_of(first);
      throw model::SyntaxError(
          {state.reader.scanner().span(at - 1, at),
           std::string(what) + " are nested more than " + std::to_string(kDeepest) + " deep",
           std::string(hint)});
    }
    const bool parsed = this->subject.parse(first, last, context, rule, attribute);
    --state.depth;
    return parsed;
  }
};

// Gives the node of its rule the span of what it parses.
template <typename Subject>
struct Spanned : x3::unary_parser<Subject, Spanned<Subject>> {
  static constexpr bool is_pass_through_unary = true;

  constexpr explicit Spanned(const Subject& subject) : x3::unary_parser<Subject, Spanned>(subject) {}

  bool parse(const char*& first, const char* last, const auto& context, auto& rule, auto& attribute) const {
    const State& state = state_of(context);
    const sparql::Scanner& scanner = state.reader.scanner();
    const std::size_t begin = scanner.skip(state.offset_of(first));
    if (!this->subject.parse(first, last, context, rule, attribute)) return false;
    rule.span = scanner.span(begin, state.offset_of(first));
    return true;
  }
};

// Semantic actions, which fill the node of the rule that they stand in.
constexpr auto set(auto member) {
  return [member](auto& context) { x3::_val(context).*member = std::move(x3::_attr(context)); };
}
constexpr auto set(auto member, auto value) {
  return [member, value](auto& context) { x3::_val(context).*member = value; };
}
constexpr auto add(auto member) {
  return [member](auto& context) { (x3::_val(context).*member).push_back(std::move(x3::_attr(context))); };
}
inline constexpr auto kBecome = [](auto& context) { x3::_val(context) = std::move(x3::_attr(context)); };
inline constexpr auto kAppend = [](auto& context) {
  x3::_val(context).push_back(std::move(x3::_attr(context)));
};

}  // namespace semcep::patterns::syntax
