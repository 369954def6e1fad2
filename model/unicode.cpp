#include "model/unicode.h"

#include <algorithm>
#include <array>
#include <clocale>
#include <cwchar>
#include <cwctype>

namespace semcep::model {
namespace {

// Where the system lacks the tables of Unicode, those of ASCII have to do.
locale_t character_tables() {
  static const auto tables = [] {
    const auto unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return unicode != nullptr ? unicode : newlocale(LC_CTYPE_MASK, "C", nullptr);
  }();
  return tables;
}

std::size_t width_of(char32_t code) {
  if (code < 0x80) return 1;
  const auto before = uselocale(character_tables());
  const int width = wcwidth(static_cast<wchar_t>(code));
  uselocale(before);
  return width < 0 ? 1 : width;
}

}  // namespace

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC0 || lead > 0xF4 || text.size() < length) return {};
  char32_t code = lead & (0x7FU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return {};
    code = code << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 3> kSmallest{0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code < 0xE000;
  return code < kSmallest[length - 2] || code > 0x10FFFF || is_surrogate ? Character{}
                                                                         : Character{code, length};
}

void append_character(std::string& out, char32_t code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xFF80 >> following) | (code >> 6 * following));
  while (following-- > 0) out += static_cast<char>(0x80 | ((code >> 6 * following) & 0x3F));
}

bool is_alphanumeric(char32_t code) { return iswalnum_l(code, character_tables()) != 0; }

std::string case_folded(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (length == 0) {
      result += text.front();
    } else {
      append_character(result, code == U'ς' ? U'σ' : towlower_l(code, character_tables()));
    }
    text.remove_prefix(std::max<std::size_t>(1, length));
  }
  return result;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    width += width_of(code);
    text.remove_prefix(std::max<std::size_t>(1, length));
  }
  return width;
}

}  // namespace semcep::model
