#include "model/inert_text.h"

#include <algorithm>

#include "model/text.h"

namespace semcep::model {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool starts_formula(char c) { return c == '=' || c == '+' || c == '-' || c == '@'; }
bool is_break(char c) { return c == '\t' || c == '\r' || c == '\n'; }

}  // namespace

std::string inert_on_terminal(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\t\n"), text.size());
    const std::size_t shown = end != 0 && text.substr(end - 1).starts_with("\r\n") ? end - 1 : end;
    result.append(printable(text.substr(0, shown), kNone)).append(text.substr(shown, end + 1 - shown));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return result;
}

std::string inert_in_spreadsheet(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  std::string result = first != kNone && (starts_formula(text[first]) || is_break(text[first])) ? "'" : "";
  bool at_cell = false;
  for (const char c : text) {
    if (at_cell && starts_formula(c)) result += '\'';
    result += c;
    at_cell = c == ';' || is_break(c) || (at_cell && c == '"');
  }
  return result;
}

}  // namespace semcep::model
