#include "engine/testing/rows.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "model/text.h"

namespace semcep::engine::testing {
namespace {

namespace json = boost::json;

constexpr std::size_t kRowsShown = 10;
constexpr std::size_t kBytesShown = 2000;

// The parser limits the depth.
std::string key_of(const json::value& value) {
  if (const double* number = value.if_double()) {
    if (*number == 0) return "0";
    return *number == std::trunc(*number) ? fmt::format("{:.0f}", *number) : fmt::format("{:.12g}", *number);
  }
  std::multiset<std::string> parts;
  if (const json::array* array = value.if_array()) {
    for (const json::value& element : *array) parts.insert(key_of(element));
    return fmt::format("[{}]", fmt::join(parts, ","));
  }
  if (const json::object* object = value.if_object()) {
    for (const auto& member : *object)
      parts.insert(fmt::format("{}:{}", json::serialize(member.key()), key_of(member.value())));
    return fmt::format("{{{}}}", fmt::join(parts, ","));
  }
  return json::serialize(value);
}

// Without its `Z`, a time sorts as text: `09:30:00` comes before `09:30:00.5`.
std::string time_of(const json::value& row) {
  const json::value* member = row.is_object() ? row.get_object().if_contains("time") : nullptr;
  if (member == nullptr || !member->is_string()) return {};
  std::string time(member->get_string().begin(), member->get_string().end());
  if (time.ends_with('Z')) time.pop_back();
  return time;
}

// Lists the `rows` for which `others` has no partner.
void list_surplus(const std::vector<Row>& rows, const std::vector<Row>& others, std::string_view label,
                  std::vector<std::string>& lines) {
  std::multiset<std::string_view> partners;
  for (const Row& other : others) partners.insert(other.key);
  std::size_t count = 0;
  for (const Row& row : rows) {
    if (!partners.extract(row.key).empty()) continue;
    if (++count <= kRowsShown)
      lines.push_back(fmt::format("{:<10} {}", label, model::printable(row.text, kBytesShown)));
  }
  if (count > kRowsShown)
    lines.push_back(fmt::format("{:<10} and {} more", label, model::with_thousands(count - kRowsShown)));
}

}  // namespace

std::string_view take_line(std::string_view& text) {
  const std::size_t end = text.find('\n');
  const std::string_view line = text.substr(0, end == std::string_view::npos ? end : end + 1);
  text.remove_prefix(line.size());
  return line;
}

Row parse_row(std::string_view line) {
  json::error_code error;
  const json::value value = json::parse({line.data(), line.size()}, error);
  if (error) throw std::invalid_argument(error.message());
  return {std::string(model::trimmed(line)), key_of(value), time_of(value)};
}

std::vector<std::string> differences(std::string_view output, const std::vector<Row>& expected) {
  std::vector<Row> rows;
  while (!output.empty()) {
    const std::string_view line = take_line(output);
    try {
      rows.push_back(parse_row(line));
    } catch (const std::invalid_argument&) {
      return {fmt::format("line {} of the output is not JSON: {}", rows.size() + 1,
                          model::printable(model::trimmed(line)))};
    }
  }
  std::vector<std::string> lines;
  list_surplus(expected, rows, "missing", lines);
  list_surplus(rows, expected, "unexpected", lines);
  if (const auto early = std::ranges::is_sorted_until(rows, {}, &Row::time); early != rows.end())
    lines.push_back(fmt::format("line {} of the output goes back in time", early - rows.begin() + 1));
  return lines;
}

}  // namespace semcep::engine::testing
