// UTF-8 text beyond ASCII. Nothing here depends on the user's locale.
#pragma once

#include <string>
#include <string_view>

namespace semcep::model {

struct Character {
  char32_t code = 0;
  std::size_t length = 0;  // 0 if the bytes are no UTF-8
};

// `text` must not be empty.
Character first_character(std::string_view text);
void append_character(std::string& out, char32_t code);

// True for what a terminal obeys rather than shows: C0, DEL, C1, and the overrides of the text's direction.
constexpr bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x202A && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

bool is_alphanumeric(char32_t code);

// Lowers the letters of every script.
std::string case_folded(std::string_view text);

// The columns that it takes on a terminal: two for `株`, none for a combining accent.
std::size_t display_width(std::string_view text);

}  // namespace semcep::model
