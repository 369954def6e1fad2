#include "model/quoted_triple.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "model/diagnostic.h"
#include "model/term_table.h"
#include "model/text.h"
#include "model/vocabulary.h"

namespace semcep::model {
namespace {

constexpr std::string_view kOpen = "<< ";
constexpr std::string_view kClose = ">>";

[[noreturn]] void fail() { throw DataError("the text of a quoted triple is damaged"); }

// Each part ends in a space, and has no other outside its quotes or its own parts.
void append_part(std::string& out, TermView term) {
  if (term.type == TermType::kBlank) {
    out += "_:";
    for (const char c : term.text) {
      if (c == ' ' || c == '\\') {
        out += fmt::format("\\u{:04X}", static_cast<int>(c));
      } else {
        out += c;
      }
    }
  } else {
    const std::string language = lowered(term.language);
    term.language = language;
    if (term.datatype == xsd::kString) term.datatype = {};
    append_ntriples(out, term);
  }
  out += ' ';
}

std::size_t closing_quote(std::string_view literal) {
  for (std::size_t at = 1; at < literal.size(); at += literal[at] == '\\' ? 2 : 1) {
    if (literal[at] == '"') return at;
  }
  fail();
}

// Of a bracket or a term that is no quoted triple, with the space after it.
std::size_t token_size(std::string_view text) {
  const std::size_t end = text.find(' ', text.starts_with('"') ? closing_quote(text) : 0);
  if (end == std::string_view::npos) fail();
  return end + 1;
}

// Takes one part, with all that is nested in it, and the space after it.
std::string_view take_part(std::string_view& rest) {
  const std::string_view start = rest;
  std::size_t depth = 0;
  std::size_t nested = 0;
  do {
    if (rest.starts_with(kOpen)) {
      ++depth;
      if (++nested >= kMaxQuotedTriples) fail();
    } else if (rest.starts_with(kClose)) {
      if (depth-- == 0) fail();
    }
    rest.remove_prefix(token_size(rest));
  } while (depth > 0);
  return start.substr(0, start.size() - rest.size() - 1);
}

// Only ASCII characters are ever escaped.
std::string_view unescaped(std::string_view text, std::string& out) {
  constexpr std::string_view kLetters = "\"\\bfnrt";
  constexpr std::string_view kMeanings = "\"\\\b\f\n\r\t";
  if (text.find('\\') == std::string_view::npos) return text;
  while (!text.empty()) {
    std::size_t size = 1;
    if (text.front() != '\\') {
      out += text.front();
    } else if (text.starts_with("\\u") && text.size() >= 6) {
      size = 6;
      unsigned code = 0;
      const char* const end = text.data() + size;
      if (std::from_chars(text.data() + 2, end, code, 16).ptr != end || code >= 0x80) fail();
      out += static_cast<char>(code);
    } else {
      size = 2;
      if (text.size() < size || kLetters.find(text[1]) == std::string_view::npos) fail();
      out += kMeanings[kLetters.find(text[1])];
    }
    text.remove_prefix(size);
  }
  return out;
}

std::string_view iri_in(std::string_view part, std::string& out) {
  if (!part.starts_with('<') || !part.ends_with('>')) fail();
  return unescaped(part.substr(1, part.size() - 2), out);
}

TermView term_in(std::string_view part, std::string& text, std::string& datatype) {
  if (part.starts_with(kOpen)) return {TermType::kTriple, part};
  if (part.starts_with("_:")) return {TermType::kBlank, unescaped(part.substr(2), text)};
  if (!part.starts_with('"')) return {TermType::kIri, iri_in(part, text)};
  const std::size_t quote = closing_quote(part);
  TermView literal{TermType::kLiteral, unescaped(part.substr(1, quote - 1), text)};
  const std::string_view suffix = part.substr(quote + 1);
  if (suffix.starts_with('@')) {
    literal.language = suffix.substr(1);
  } else if (suffix.starts_with("^^")) {
    literal.datatype = iri_in(suffix.substr(2), datatype);
  } else if (!suffix.empty()) {
    fail();
  }
  return literal;
}

}  // namespace

std::string quoted_text(const TermView& subject, const TermView& predicate, const TermView& object) {
  std::string text(kOpen);
  append_part(text, subject);
  append_part(text, predicate);
  append_part(text, object);
  return text.append(kClose);
}

std::size_t count_quoted(const TermView& term) {
  if (term.type != TermType::kTriple) return 0;
  std::size_t count = 0;
  for (std::string_view rest = term.text; rest != kClose; rest.remove_prefix(token_size(rest)))
    count += rest.starts_with(kOpen) ? 1 : 0;
  return count;
}

TermView relabelled(const TermView& term, const Relabeller& label_for, std::string& scratch) {
  if (term.type == TermType::kBlank) return {term.type, scratch = label_for(term.text)};
  if (term.type != TermType::kTriple || term.text.find(" _:") == std::string_view::npos) return term;
  const QuotedParts parts(term.text);
  std::array<std::string, 2> texts;
  const TermView subject = relabelled(parts[0], label_for, texts[0]);
  return {term.type, scratch = quoted_text(subject, parts[1], relabelled(parts[2], label_for, texts[1]))};
}

bool has_blank(Value term, const TermTable& terms, std::string_view prefix) {
  if (term.kind() != Kind::kTriple)
    return term.kind() == Kind::kBlank && terms.text(term).starts_with(prefix);
  return std::ranges::any_of(terms.parts(term), [&](Value part) { return has_blank(part, terms, prefix); });
}

QuotedParts::QuotedParts(std::string_view text) {
  if (!text.starts_with(kOpen)) fail();
  text.remove_prefix(kOpen.size());
  for (std::size_t position = 0; position < parts_.size(); ++position)
    parts_[position] = term_in(take_part(text), texts_[position], datatype_);
  if (text != kClose || parts_[0].type == TermType::kLiteral || parts_[1].type != TermType::kIri) fail();
}

}  // namespace semcep::model
