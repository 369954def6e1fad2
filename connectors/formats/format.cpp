#include "connectors/formats/format.h"

#include <algorithm>

#include <fmt/core.h>

#include "connectors/cells/encoding.h"
#include "connectors/formats/csv_header.h"
#include "connectors/formats/json_format.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

std::size_t end_of_line(std::string_view text) {
  const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  return end == text.end() ? std::string_view::npos : end - text.begin();
}

std::string_view after_line(std::string_view text) {
  const std::size_t end = end_of_line(text);
  return end == std::string_view::npos ? std::string_view() : text.substr(end + 1);
}

std::string_view without_comments(std::string_view text) {
  while (is_json_comment(text = model::trimmed(text))) text = after_line(text);
  return text;
}

void refuse_binary(const Sample& sample) {
  const std::string_view start = sample.text.substr(0, 64);
  const std::size_t zero = start.find('\0');
  // Exports of fixed width leave zeros in their rows.
  const bool is_text = zero == std::string_view::npos ||
                       (zero > end_of_line(start) && is_utf8(start.substr(0, end_of_line(start))));
  if (is_text && !start.starts_with("PAR1")) return;
  throw model::DataError(fmt::format("{}: this is not a text file", sample.name),
                         "export it as CSV or JSON Lines");
}

}  // namespace

std::vector<Input> inputs_of(const model::Schema& schema) {
  std::vector<Input> inputs;
  for (std::size_t index = 0; index < schema.attributes.size(); ++index) {
    const model::Attribute& attribute = schema.attributes[index];
    if (attribute.computed) continue;
    if (attribute.from.empty()) inputs.push_back({{attribute.name}, index});
    for (const model::InputColumn& column : attribute.from) {
      inputs.push_back({{std::string(model::trimmed(column.name)), column.number}, index});
    }
  }
  return inputs;
}

std::optional<Family> family_of(const Sample& sample) {
  refuse_binary(sample);
  const std::string_view text = without_comments(sample.text);
  if (text.starts_with('[')) {
    const std::string_view rest = model::trimmed(text.substr(1));
    if (rest.empty() && !sample.complete) return std::nullopt;
    if (rest.empty() || is_json_comment(rest) ||
        std::string_view("{[]").find(rest.front()) != std::string_view::npos)
      return Family::kJsonArray;
  }
  if (!text.starts_with('{')) return Family::kCsv;

  const std::string_view first_line = model::trimmed(text.substr(0, end_of_line(text)));
  const std::string_view rest = after_line(text);
  if (first_line.ends_with('}') || rest.starts_with('{') || rest.starts_with("\n{"))
    return Family::kJsonLines;
  if (rest.empty() && !sample.complete) return std::nullopt;
  return rest.empty() ? Family::kJsonLines : Family::kIndentedJson;
}

std::optional<Layout> detect_layout(const Sample& sample, const model::Schema& schema) {
  const auto family = family_of(sample);
  if (!family) return std::nullopt;
  return family == Family::kCsv ? detect_csv_layout(sample, schema) : json_layout(*family, sample, schema);
}

}  // namespace semcep::connectors
