#include "connectors/infer/names.h"

#include <algorithm>

#include "model/text.h"
#include "model/unicode.h"

namespace semcep::connectors {
namespace {

// SPARQL's names lack some letters, such as `µ`.
bool may_be_in_name(char32_t code) {
  const bool is_left_out = (code >= 0x80 && code < 0xC0) || (code >= 0x2190 && code < 0x2C00);
  return !is_left_out && model::is_alphanumeric(code);
}

bool is_lower(char32_t code) { return code >= 'a' && code <= 'z'; }
bool is_upper(char32_t code) { return code >= 'A' && code <= 'Z'; }

}  // namespace

std::string plain_name(std::string_view title) {
  constexpr std::size_t kLongestName = 60;
  std::string name;
  bool after_word = false;
  for (char32_t previous = 0; !title.empty() && name.size() < kLongestName;) {
    const auto [code, length] = model::first_character(title);
    const bool is_accent = code >= 0x300 && code < 0x370;
    if (is_accent ? !name.empty() : may_be_in_name(code)) {
      if (after_word || (is_lower(previous) && is_upper(code))) name += '_';
      model::append_character(name, code);
      after_word = false;
    } else if (code != '\'') {
      after_word = !name.empty();
    }
    previous = code;
    title.remove_prefix(std::max<std::size_t>(1, length));
  }
  return (!name.empty() && model::is_digit(name.front()) ? "_" : "") + model::case_folded(name);
}

bool mentions(std::string_view title, std::initializer_list<std::string_view> words) {
  const std::string name = '_' + plain_name(title) + '_';
  return std::ranges::any_of(words, [&](std::string_view word) {
    return name.find('_' + std::string(word) + '_') != std::string::npos;
  });
}

bool suggests_time(std::string_view title) {
  return mentions(title, {"time", "timestamp", "datetime", "date", "ts", "t", "epoch", "unix", "at", "when",
                          "datum", "zeit", "uhrzeit", "fecha", "hora", "heure", "tijd", "tid"});
}

std::string unused_name(const std::string& wanted, std::vector<std::string>& taken) {
  std::string name = wanted;
  for (int number = 2; std::ranges::count(taken, name) != 0; ++number)
    name = wanted + '_' + std::to_string(number);
  return taken.emplace_back(name);
}

}  // namespace semcep::connectors
