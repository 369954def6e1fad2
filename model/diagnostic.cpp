#include "model/diagnostic.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/text.h"
#include "model/unicode.h"

namespace semcep::model {
namespace {

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (static_cast<unsigned char>(c) & 0xC0) != 0x80; });
}

// A span's first line, cut into what comes before the span, in it and after it.
struct Excerpt {
  std::size_t line;
  std::string_view before, marked, after;
};

// Lines end with LF, CRLF or CR.
std::size_t line_of(std::string_view text, std::size_t offset) {
  std::size_t line = 1;
  for (std::size_t at = 0; at < offset; ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && !text.substr(at + 1).starts_with('\n'))) ++line;
  }
  return line;
}

Excerpt excerpt_of(std::string_view text, Span span) {
  const std::size_t begin = std::min<std::size_t>(span.begin, text.size());
  const std::string_view head = text.substr(0, begin);
  std::string_view tail = text.substr(begin);
  tail = tail.substr(0, tail.find_first_of("\r\n"));
  const std::string_view marked = tail.substr(0, span.end > begin ? span.end - begin : 0);
  return {line_of(text, begin), head.substr(head.find_last_of("\r\n") + 1), marked,
          tail.substr(marked.size())};
}

std::string shown(std::string_view part, std::size_t limit) {
  std::string text(part);
  std::ranges::replace(text, '\t', ' ');
  return printable(text, limit);
}

}  // namespace

std::uint32_t SourceFiles::add(std::string name, std::string text) {
  files_.emplace_back(std::move(name), std::move(text));
  return static_cast<std::uint32_t>(files_.size() - 1);
}

std::string_view SourceFiles::text(Span span) const {
  return text(span.file).substr(span.begin, span.end - span.begin);
}

std::string SourceFiles::place(Span span) const {
  const Excerpt excerpt = excerpt_of(text(span.file), span);
  return fmt::format("{}:{}:{}", name(span.file), excerpt.line, characters_in(excerpt.before) + 1);
}

std::string SourceFiles::render(const Diagnostic& diagnostic) const {
  constexpr std::size_t kContext = 160;
  Excerpt excerpt = excerpt_of(text(diagnostic.span.file), diagnostic.span);
  std::string before;
  if (excerpt.before.size() > kContext) {
    excerpt.before.remove_prefix(excerpt.before.size() - kContext);
    while (!excerpt.before.empty() && characters_in(excerpt.before.substr(0, 1)) == 0) {
      excerpt.before.remove_prefix(1);
    }
    before = "...";
  }
  before += shown(excerpt.before, kContext);
  const std::string marked = shown(excerpt.marked, kContext);
  const std::string number = std::to_string(excerpt.line);

  std::string result =
      fmt::format("{}: {}: {}\n", place(diagnostic.span),
                  diagnostic.severity == Severity::kError ? "error" : "warning", diagnostic.message);
  result += fmt::format("  {} | {}{}{}\n", number, before, marked, shown(excerpt.after, kContext));
  result +=
      fmt::format("  {} | {}{}\n", std::string(number.size(), ' '), std::string(display_width(before), ' '),
                  std::string(std::max<std::size_t>(1, display_width(marked)), '^'));
  if (!diagnostic.hint.empty()) result += fmt::format("hint: {}\n", diagnostic.hint);
  return result;
}

}  // namespace semcep::model
