#include "sparql/functions/regex.h"

#include <optional>
#include <vector>

#include <fmt/core.h>
#include <re2/re2.h>

#include "model/text.h"
#include "sparql/compiled_expression.h"
#include "sparql/functions/strings.h"

namespace semcep::sparql {
namespace {

using model::Kind;
using model::Value;

constexpr std::string_view kFlags = "smixq";

bool has(std::string_view flags, char flag) { return flags.find(flag) != std::string_view::npos; }

bool are_flags(std::string_view flags) { return flags.find_first_not_of(kFlags) == std::string_view::npos; }

// The flag `x`: white space counts only inside a character class.
std::string without_spaces(std::string_view pattern) {
  std::string result;
  bool in_class = false;
  bool escaped = false;
  for (const char c : pattern) {
    if (!in_class && has(" \t\r\n", c)) continue;
    result += c;
    if (!escaped && (c == '[' || c == ']')) in_class = c == '[';
    escaped = !escaped && c == '\\';
  }
  return result;
}

std::unique_ptr<RE2> compile(std::string_view pattern, std::string_view flags) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(!has(flags, 'i'));
  options.set_dot_nl(has(flags, 's'));
  options.set_literal(has(flags, 'q'));
  std::string text(pattern);
  if (!options.literal()) {
    if (has(flags, 'x')) text = without_spaces(text);
    if (has(flags, 'm')) text.insert(0, "(?m)");
  }
  return std::make_unique<RE2>(text, options);
}

// A replacement is a run of these.
struct Piece {
  std::string text;
  std::optional<int> group;  // follows the text
};

// XPath's syntax: `$1`, `\$` and `\\`. Empty if it is malformed.
std::vector<Piece> parse_replacement(std::string_view text, int groups) {
  std::vector<Piece> pieces(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (text[at] == '$') {
      if (!model::is_digit(next)) return {};
      int group = text[++at] - '0';
      while (at + 1 < text.size() && model::is_digit(text[at + 1]) &&
             group * 10 + text[at + 1] - '0' <= groups)
        group = group * 10 + text[++at] - '0';
      if (group <= groups) pieces.back().group = group;
      pieces.emplace_back();
    } else {
      if (text[at] == '\\' && next != '$' && next != '\\') return {};
      pieces.back().text += text[at] == '\\' ? text[++at] : text[at];
    }
  }
  return pieces;
}

std::optional<std::string> replaced(std::string_view text, const RE2& regex, std::string_view replacement) {
  const int count = regex.NumberOfCapturingGroups();
  const auto pieces = regex.options().literal() ? std::vector<Piece>{{std::string(replacement)}}
                                                : parse_replacement(replacement, count);
  if (pieces.empty() || RE2::PartialMatch("", regex)) return std::nullopt;
  std::vector<re2::StringPiece> groups(count + 1);
  std::string result;
  std::size_t done = 0;
  while (regex.Match(text, done, text.size(), RE2::UNANCHORED, groups.data(), count + 1)) {
    if (groups[0].empty()) return std::nullopt;  // such as `\b`
    const std::size_t start = groups[0].data() - text.data();
    result += text.substr(done, start - done);
    for (const Piece& piece : pieces) {
      result += piece.text;
      if (piece.group) result.append(groups[*piece.group].begin(), groups[*piece.group].end());
      check_growth(result, "REPLACE");
    }
    done = start + groups[0].size();
  }
  return result.append(text.substr(done));
}

}  // namespace

RegexCall::RegexCall(Function function) : function_(function) {}
RegexCall::RegexCall(RegexCall&& other) noexcept = default;
RegexCall::~RegexCall() = default;

Value RegexCall::operator()(std::span<const Value> arguments, model::TermTable& terms) {
  const auto source = as_text(arguments[0], terms);
  if (!source) return {};
  for (const Value argument : arguments.subspan(1)) {
    if (argument.kind() != Kind::kString) return {};
  }
  const std::size_t flags_at = function_ == Function::kRegex ? 2 : 3;
  const std::string_view pattern = terms.text(arguments[1]);
  const std::string_view flags = arguments.size() > flags_at ? terms.text(arguments[flags_at]) : "";
  if (regex_ == nullptr || pattern != pattern_ || flags != flags_) {
    if (!are_flags(flags)) return {};
    regex_ = compile(pattern, flags);
    pattern_ = pattern;
    flags_ = flags;
  }
  if (!regex_->ok()) return {};
  if (function_ == Function::kRegex) return Value::boolean(RE2::PartialMatch(source->text, *regex_));
  const auto result = replaced(source->text, *regex_, terms.text(arguments[2]));
  return result ? text_value({*result, source->language}, terms) : Value();
}

std::string regex_problem(std::string_view pattern, std::string_view flags) {
  if (!are_flags(flags))
    return fmt::format("the flags '{}' are not all among '{}'", model::printable(flags), kFlags);
  return compile(pattern, flags)->error();
}

}  // namespace semcep::sparql
