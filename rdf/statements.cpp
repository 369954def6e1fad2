#include "rdf/statements.h"

#include <algorithm>
#include <utility>

#include "model/quoted_triple.h"
#include "model/text.h"
#include "rdf/plain_statement.h"

namespace semcep::rdf {
namespace {

constexpr std::size_t kUsualStatement = std::size_t{16} << 10;
constexpr std::size_t kNone = std::string_view::npos;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_space(char c) { return c == ' ' || c == '\t' || is_line_end(c); }

std::size_t end_of_line(std::string_view text, std::size_t at = 0) {
  const auto* const found = std::find_if(text.begin() + at, text.end(), is_line_end);
  return found == text.end() ? kNone : found - text.begin();
}

// The last byte of the string that opens at `at`. A short one that is never closed ends with its line.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  const std::string_view three = text[at] == '"' ? R"(""")" : "'''";
  const std::string_view quotes = text.substr(at).starts_with(three) ? three : three.substr(2);
  for (at += quotes.size(); at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text.substr(at).starts_with(quotes)) return at + quotes.size() - 1;
    if (quotes.size() == 1 && is_line_end(text[at])) return at;
  }
  return kNone;
}

// PREFIX and BASE, without `@`, end with their IRI.
bool starts_dotless_directive(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n<"));
  return model::equal_ignoring_case(word, "prefix") || model::equal_ignoring_case(word, "base");
}

// Of a broken string or IRI, the dot or brace at the end of the line is taken to end the statement.
bool seems_finished(std::string_view line, bool in_braces) {
  line = model::trimmed(line);
  return line.ends_with('}') || (!in_braces && line.ends_with('.'));
}

bool starts_with_star_bracket(std::string_view text) {
  return text.starts_with("<<") || text.starts_with("{|") || text.starts_with("|}");
}

// Undoes what Feed does to a label, so that it is that of `read_plain_statement`.
std::string plain_label(std::string_view label) {
  if (!label.starts_with('b')) return std::string(label);
  label.remove_prefix(1);
  return std::string(!label.empty() && model::is_digit(label.front()) ? "-" : "").append(label);
}

// kNone if it is not whole. A dot with no space behind it is passed over, which at worst joins two
// statements.
std::size_t trig_statement_length(std::string_view text) {
  const bool dotless = starts_dotless_directive(text);
  bool in_braces = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_with_star_bracket(text.substr(at))) {
      ++at;
      continue;
    }
    switch (text[at]) {
      case '\\': ++at; continue;
      case '{': in_braces = true; continue;
      case '}': return at + 1;
      case '.':
        if (!in_braces && at + 1 < text.size() && (is_space(text[at + 1]) || text[at + 1] == '#'))
          return at + 1;
        continue;
      case '#':
        at = end_of_line(text, at);
        if (at == kNone) return kNone;
        continue;
      case '<': at = text.find_first_of(">\r\n", at); break;
      case '"':
      case '\'': at = end_of_string(text, at); break;
      default: continue;
    }
    if (at == kNone) return kNone;
    if (dotless) return at + 1;
    if (is_line_end(text[at]) && seems_finished(text.substr(0, at), in_braces)) return at;
  }
  return kNone;
}

}  // namespace

StatementReader::StatementReader(const Document& document)
    : syntax_(document.syntax == Syntax::kNQuads || document.syntax == Syntax::kNTriples ? Syntax::kNQuads
                                                                                         : Syntax::kTrig),
      declarations_{.base = document.base},
      first_memory_(kUsualStatement),
      memory_(first_memory_.data(), first_memory_.size()) {}

const Statement* StatementReader::take(std::string_view& text, bool last) {
  const Gap gap = pass_gap(text, last);
  if (gap == Gap::kUnfinished) return nullptr;
  memory_.release();
  statement_.quads.clear();
  statement_.mistake.reset();
  statement_.text = {};
  statement_.line = line_;
  if (gap == Gap::kEmptyLine) return &statement_;

  std::size_t length = read_plain_statement(text, syntax_, declarations_.prefixes, memory_, statement_.quads);
  if (length == 0) {
    length = is_line_based() ? end_of_line(text) : trig_statement_length(text);
    if (length == kNone && !last) return nullptr;
    // With a line end, Serd does not take the end of the statement for that of the file.
    read_with_serd(std::string(text.substr(0, length)) + (length == kNone ? "" : "\n"));
  }
  statement_.text = text.substr(0, length);
  text.remove_prefix(statement_.text.size());
  for (std::size_t at = 0; (at = statement_.text.find('\n', at)) != kNone; ++at) ++line_;
  line_is_empty_ = false;
  if (!statement_.quads.empty() && statement_.quads.back().graph) may_be_quads_ = false;
  return &statement_;
}

// Space and comments.
StatementReader::Gap StatementReader::pass_gap(std::string_view& text, bool last) {
  while (!text.empty()) {
    const char first = text.front();
    if (first == '#') {
      const std::size_t end = end_of_line(text);
      if (end == kNone && !last) break;
      text.remove_prefix(std::min(end, text.size()));
      line_is_empty_ = false;
      continue;
    }
    if (!is_space(first)) return Gap::kPassed;
    text.remove_prefix(1);
    if (first != '\n') continue;
    ++line_;
    if (std::exchange(line_is_empty_, true) && is_line_based()) return Gap::kEmptyLine;
  }
  return Gap::kUnfinished;
}

void StatementReader::read_with_serd(std::string_view text) {
  statement_.mistake = try_serd(text, syntax_);
  if (!statement_.mistake) return;
  if (may_be_quads_ && !is_line_based() && declarations_.prefixes.empty() &&
      !try_serd(text, Syntax::kNQuads)) {
    syntax_ = Syntax::kNQuads;
    statement_.mistake.reset();
    return;
  }
  statement_.quads.clear();
  const std::uint64_t lines = 1 + std::ranges::count(model::trimmed(text), '\n');
  statement_.mistake->line = line_ + std::min(statement_.mistake->line, lines) - 1;
}

std::optional<Mistake> StatementReader::try_serd(std::string_view text, Syntax syntax) {
  statement_.quads.clear();
  try {
    read_piece(text, syntax, declarations_, [&](const Quad& quad) {
      statement_.quads.push_back(
          {kept(quad.subject, syntax), kept(quad.predicate, syntax), kept(quad.object, syntax)});
      if (quad.graph) statement_.quads.back().graph = kept(*quad.graph, syntax);
    });
  } catch (const Mistake& mistake) {
    return mistake;
  }
  return std::nullopt;
}

model::TermView StatementReader::kept(model::TermView term, Syntax syntax) {
  std::string text;
  if (syntax == Syntax::kTrig) term = model::relabelled(term, plain_label, text);
  return {term.type, joined_in(memory_, term.text), joined_in(memory_, term.datatype),
          joined_in(memory_, term.language)};
}

}  // namespace semcep::rdf
