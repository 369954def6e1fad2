#include "connectors/formats/format.h"

#include <fmt/core.h>

#include "connectors/formats/csv_header.h"
#include "connectors/formats/json_format.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

std::string_view after_line(std::string_view text) {
  const std::size_t end = text.find_first_of("\r\n");
  return end == std::string_view::npos ? std::string_view() : text.substr(end + 1);
}

std::string_view without_comments(std::string_view text) {
  while ((text = model::trimmed(text)).starts_with('#')) text = after_line(text);
  return text;
}

void refuse_binary(const Sample& sample) {
  if (sample.text.substr(0, 64).find('\0') == std::string_view::npos && !sample.text.starts_with("PAR1"))
    return;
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

std::optional<Layout> detect_layout(const Sample& sample, const model::Schema& schema) {
  refuse_binary(sample);
  const std::string_view text = without_comments(sample.text);
  if (text.starts_with('[')) {
    const std::string_view rest = model::trimmed(text.substr(1));
    if (rest.empty() && !sample.complete) return std::nullopt;
    if (rest.empty() || rest.find_first_of("{[]") == 0)
      return json_layout(JsonFraming::kArray, sample, schema);
  }
  if (!text.starts_with('{')) return detect_csv_layout(sample, schema);

  const std::string_view first_line = model::trimmed(text.substr(0, text.find_first_of("\r\n")));
  const std::string_view rest = after_line(text);
  if (first_line.ends_with('}') || rest.starts_with('{') || rest.starts_with("\n{")) {
    return json_layout(JsonFraming::kLines, sample, schema);
  }
  if (rest.empty() && !sample.complete) return std::nullopt;
  return json_layout(rest.empty() ? JsonFraming::kLines : JsonFraming::kIndented, sample, schema);
}

}  // namespace semcep::connectors
