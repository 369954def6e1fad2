#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace semcep::model {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// These fold ASCII letters only.
std::string lowered(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);

std::string_view trimmed(std::string_view text);

// The candidate that `name` is most likely a misspelling of, if any is close.
std::optional<std::string> closest_name(std::string_view name, std::span<const std::string> candidates);

// Users' text as it may stand in a message: control characters escaped, and cut after `limit` bytes.
std::string printable(std::string_view text, std::size_t limit = 120);

// Appends `text` as a JSON string, quotes included.
void append_json_string(std::string& out, std::string_view text);

// `1,234,567`
std::string with_thousands(std::uint64_t number);
// `1 match`, `2,000 matches`. The plural defaults to the singular with an `s`.
std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural = {});

}  // namespace semcep::model
