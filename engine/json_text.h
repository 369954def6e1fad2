// Writes JSON without spaces.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/text.h"

namespace semcep::engine {

// The text of one value.
struct Json {
  Json() = default;
  Json(std::string_view string) : text() { model::append_json_string(text, string); }
  Json(const std::string& string) : Json(std::string_view(string)) {}
  Json(const char* string) : Json(std::string_view(string)) {}
  Json(bool truth) : text(truth ? "true" : "false") {}
  Json(std::integral auto number) : text(std::to_string(number)) {}
  template <typename T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  // For what is JSON already.
  static Json raw(std::string_view json);
  static Json or_null(const std::string& string) { return string.empty() ? Json() : Json(string); }
  static Json object(const std::vector<std::pair<std::string_view, Json>>& members);

  static Json array(const auto& elements, const auto& convert) {
    Json json = raw("[");
    for (const auto& element : elements)
      json.text.append(json.text.size() > 1 ? "," : "").append(Json(convert(element)).text);
    json.text += ']';
    return json;
  }
  static Json array(const auto& elements) {
    return array(elements, [](const auto& element) { return Json(element); });
  }
  // Of pairs of a name and a value.
  static Json map(const auto& pairs) { return object({pairs.begin(), pairs.end()}); }

  [[nodiscard]] bool is_null() const { return text == "null"; }

  std::string text = "null";
};

using JsonMembers = std::vector<std::pair<std::string_view, Json>>;

}  // namespace semcep::engine
