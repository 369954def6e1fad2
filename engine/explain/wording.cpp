#include "engine/explain/wording.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/format.h>

#include "model/text.h"

namespace semcep::engine::explain {
namespace {

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

// The end of the first triple of `text`, or of the text. Dots in strings end nothing.
std::size_t end_of_clause(std::string_view text) {
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_quoted && text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && text.substr(at).starts_with(" . ") && !text.substr(at).starts_with(" . }")) {
      return at + 3;
    }
  }
  return text.size();
}

}  // namespace

std::string amount(double value) {
  if (value > 0 && value < 0.01) return "<0.01";
  if (value < 9.95 || !(value < 1e15)) return fmt::format("{:.2g}", value);
  return model::with_thousands(std::llround(value));
}

std::string amount(double value, std::string_view singular) {
  const std::string number = amount(value);
  return fmt::format("{} {}{}", number, singular, number == "1" ? "" : "s");
}

std::string percent(double share) { return amount(100 * share) + "%"; }

std::string step_name(const StepOutline& step) {
  return fmt::format("{}{} AS {}", step.is_negated ? "NOT " : "", step.source, step.alias);
}

std::string policy_and_window(const Outline& outline) {
  return outline.policy + (outline.window ? " within " + *outline.window : "");
}

std::string title_of(const ReasonerOutline& outline) {
  std::string title = fmt::format("{} {}: {}", outline.manner.kind, outline.name, outline.manner.summary);
  title.front() = static_cast<char>(std::toupper(title.front()));
  return title;
}

std::string table(const std::vector<std::vector<std::string>>& rows, std::string_view alignments,
                  std::size_t indent) {
  std::vector<std::size_t> widths(alignments.size());
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], characters_in(row[column]));
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line(indent, ' ');
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string padding(widths[column] - characters_in(row[column]), ' ');
      line += (alignments[column] == '<' ? row[column] + padding : padding + row[column]) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::vector<std::string> wrapped(std::string_view sparql, std::size_t width) {
  std::vector<std::string> lines(1);
  while (!sparql.empty()) {
    const std::string_view clause = sparql.substr(0, end_of_clause(sparql));
    if (!lines.back().empty() && lines.back().size() + clause.size() > width) {
      lines.back().pop_back();
      lines.emplace_back("  ");
    }
    lines.back() += clause;
    sparql.remove_prefix(clause.size());
  }
  return lines;
}

}  // namespace semcep::engine::explain
