#include "sparql/syntax/spelling.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/text.h"
#include "model/vocabulary.h"
#include "sparql/printer.h"
#include "sparql/tokens.h"

namespace semcep::sparql {
namespace {

// Whether `text` is one token of that kind, with no escapes.
bool is_token(std::string_view text, std::optional<Token> (Scanner::*scan)(std::size_t) const) {
  const auto token = (Scanner(text, 0).*scan)(0);
  return token && token->end == text.size() && text.find('\\') == std::string_view::npos;
}

std::string escaped(std::string_view text, char mark, bool (*needs_escape)(char)) {
  std::string result;
  for (const char c : text) {
    if (needs_escape(c)) {
      result += fmt::format("{}{:02X}", mark, static_cast<unsigned char>(c));
    } else {
      result += c;
    }
  }
  return result;
}

bool is_not_alphanumeric(char c) { return !model::is_digit(c) && !is_ascii_letter(c); }

bool is_forbidden_in_iri(char c) {
  return static_cast<unsigned char>(c) <= ' ' || c == '<' || c == '>' || c == '"' || c == '{' || c == '}' ||
         c == '|' || c == '^' || c == '`' || c == '\\';
}

// A server may resolve \u escapes before it parses (19.2), so a backslash of the text is never followed by a
// u.
std::string spell_string(std::string_view text) {
  std::string quoted;
  model::append_json_string(quoted, text);
  std::string result;
  for (std::size_t i = 0; i < quoted.size(); ++i) {
    result += quoted[i];
    if (quoted[i] != '\\') continue;
    result += quoted[++i];
    if (quoted[i] == '\\' && model::to_lower(quoted[i + 1]) == 'u') {
      result += fmt::format("\\u{:04X}", static_cast<int>(quoted[++i]));
    }
  }
  return result;
}

std::string spell_literal(const model::TermView& literal, const Prologue* prologue) {
  if (syntax::is_bare_number(literal)) return std::string(literal.text);
  std::string text = spell_string(literal.text);
  std::string_view datatype = literal.datatype;
  if (!literal.language.empty()) {
    const std::string tag = '@' + std::string(literal.language);
    if (is_token(tag, &Scanner::language)) return text + tag;
    datatype = model::iri::kLangString;  // no well-formed data has such a literal, or such a tag
  }
  return datatype.empty() ? text : text + "^^" + syntax::spell_iri(datatype, prologue);
}

std::string spell_parameter(std::string_view name) {
  const std::size_t dot = name.find('.');
  if (dot == std::string_view::npos || dot == 0 || dot + 1 == name.size()) return syntax::spell_name(name);
  return syntax::spell_name(name.substr(0, dot)) + '.' + syntax::spell_name(name.substr(dot + 1));
}

}  // namespace

bool syntax::is_bare_number(const model::TermView& literal) {
  return is_token(literal.text, &Scanner::number) && number_datatype(literal.text) == literal.datatype;
}

std::string syntax::spell_iri(std::string_view iri, const Prologue* prologue) {
  // Not \u003E, which ends the token for a server that resolves escapes first.
  const std::string safe = escaped(iri, '%', is_forbidden_in_iri);
  std::string shortest = '<' + safe + '>';
  if (prologue == nullptr) return shortest;
  for (const auto& [prefix, start] : prologue->prefixes) {
    if (!safe.starts_with(start)) continue;
    std::string name = prefix + ':' + safe.substr(start.size());
    if (name.size() < shortest.size() && is_token(name, &Scanner::prefixed_name)) shortest = std::move(name);
  }
  return shortest;
}

std::string syntax::spell_name(std::string_view name) {
  const std::string safe = escaped(name, '%', [](char c) { return c == '`' || c == '\n' || c == '\r'; });
  return is_token(safe, &Scanner::word) ? safe : '`' + safe + '`';
}

std::function<std::string(Slot)> written_names(const Variables& variables) {
  // Hidden names start with more underscores than any written one.
  std::size_t underscores = 0;
  for (const Variable& variable : variables) {
    underscores = std::max(underscores, std::min(variable.name.find_first_not_of('_'), variable.name.size()));
  }
  return [&variables, start = '?' + std::string(underscores + 1, '_')](Slot slot) {
    const Variable& variable = variables[slot];
    if (variable.role == Variable::Role::kNamed) return '?' + variable.name;
    if (variable.role == Variable::Role::kParameter) return spell_parameter(variable.name);
    const bool is_named = is_token('?' + variable.name, &Scanner::variable);
    return start + (is_named ? variable.name + '_' : "") + std::to_string(slot);
  };
}

std::string to_sparql(model::Value term, const PrintStyle& style) {
  if (!term.is_bound()) return "UNDEF";
  std::string scratch;
  const model::TermView view = style.terms.view(term, scratch);
  switch (term.kind()) {
    case model::Kind::kTriple: {
      std::string text = "<< ";
      for (const model::Value part : style.terms.parts(term)) text += to_sparql(part, style) + ' ';
      return text + ">>";
    }
    case model::Kind::kBoolean: return std::string(view.text);
    case model::Kind::kIri: return syntax::spell_iri(view.text, style.prologue);
    case model::Kind::kBlank: return "_:" + escaped(view.text, '_', is_not_alphanumeric);
    default: return spell_literal(view, style.prologue);
  }
}

}  // namespace semcep::sparql
