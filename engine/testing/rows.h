#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace semcep::engine::testing {

// One line of JSON Lines.
struct Row {
  std::string text;
  // Equal for rows that differ only in spacing, in the order of members and elements, or in the digits of a
  // fraction past the twelfth.
  std::string key;
  std::string time;  // empty if it has none
};

// Throws std::invalid_argument, with the reason, unless `line` is JSON.
Row parse_row(std::string_view line);

// What is wrong with `output`, in lines for the user. There are none if it has just the expected rows, in
// order of time.
std::vector<std::string> differences(std::string_view output, const std::vector<Row>& expected);

// Removes the first line from `text` and returns it, with its line break.
std::string_view take_line(std::string_view& text);

}  // namespace semcep::engine::testing
