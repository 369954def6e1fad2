#include "connectors/formats/json_format.h"

#include <algorithm>

#include <fmt/core.h>

#include "connectors/formats/json_object.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// Where the object that opens at `at` ends, or kNone.
std::size_t end_of_object(std::string_view text, std::size_t at) {
  for (std::size_t depth = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    } else if (text[at] == '{') {
      ++depth;
    } else if (text[at] == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return kNone;
}

// The next object, or whatever else stands between objects. Its end is kNone if the text stops within it.
std::pair<std::size_t, std::size_t> next_element(std::string_view text, std::size_t at) {
  const std::size_t begin = text.find_first_not_of(" \t\r\n,[]", at);
  if (begin == kNone) return {kNone, kNone};
  return {begin, text[begin] == '{' ? end_of_object(text, begin) : text.find_first_of("{]\n", begin)};
}

struct JsonShape {
  JsonFraming framing;
  char line_end;
  std::vector<Input> inputs;
  std::optional<std::size_t> time_input;
};

class JsonSplitter final : public RecordSplitter {
 public:
  explicit JsonSplitter(const JsonShape& shape)
      : shape_(shape),
        objects_(shape.inputs, shape.time_input),
        row_(shape.inputs.size()),
        columns_(row_.size()) {}

  void split(std::string_view text, bool last, Records& records) override {
    records.extents.clear();
    records.lines.clear();
    records.remarks.clear();
    records.line_count = 0;
    for (auto& column : columns_) column.clear();
    store_.clear();
    if (shape_.framing == JsonFraming::kLines) {
      split_lines(text, records);
    } else {
      split_elements(text, last, records);
    }
  }

  const std::vector<Cell>& cells(std::size_t input) override { return columns_[input]; }

  [[nodiscard]] Remark::Kind excuse(std::string_view record) const override {
    return record.starts_with('#') ? Remark::Kind::kFiller : Remark::Kind::kReject;
  }

 private:
  void split_lines(std::string_view text, Records& records) {
    for (std::size_t begin = 0; begin < text.size(); ++records.line_count) {
      const std::size_t end = text.find(shape_.line_end, begin);
      if (text[begin] == '{' || !model::trimmed(text.substr(begin, end - begin)).empty())
        add(text, begin, end, records);
      begin = end + 1;
    }
  }

  void split_elements(std::string_view text, bool last, Records& records) {
    std::size_t counted = 0;
    const auto count_lines_to = [&](std::size_t offset) {
      records.line_count += std::ranges::count(text.substr(counted, offset - counted), shape_.line_end);
      counted = offset;
    };
    bool cut_in_object = false;
    for (auto [begin, end] = next_element(text, 0); begin != kNone;
         std::tie(begin, end) = next_element(text, end)) {
      cut_in_object = end == kNone;
      count_lines_to(begin);
      add(text, begin, std::min(end, text.size()), records);
    }
    if (last && shape_.framing == JsonFraming::kArray && !cut_in_object &&
        !model::trimmed(text).ends_with(']')) {
      add(text, text.size(), text.size(), records);
      records.remarks.back().reason = "the JSON array is never closed, so the input may be cut short";
    }
    count_lines_to(text.size());
  }

  void add(std::string_view text, std::size_t begin, std::size_t end, Records& records) {
    if (auto remark = objects_.read(text.substr(begin, end - begin), row_, store_)) {
      remark->row = records.extents.size();
      records.remarks.push_back(std::move(*remark));
    }
    records.extents.push_back({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)});
    records.lines.push_back(records.line_count);
    for (std::size_t input = 0; input < row_.size(); ++input) columns_[input].push_back(row_[input]);
  }

  const JsonShape& shape_;
  JsonObjectReader objects_;
  std::vector<Cell> row_;
  std::vector<std::vector<Cell>> columns_;
  CellStore store_;
};

class JsonFormat final : public Format {
 public:
  explicit JsonFormat(JsonShape shape) : shape_(std::move(shape)) {}

  [[nodiscard]] std::size_t whole_records(std::string_view text) const override {
    if (shape_.framing == JsonFraming::kLines) return text.rfind(shape_.line_end) + 1;
    std::size_t length = 0;
    for (std::size_t end = 0; (end = next_element(text, length).second) != kNone;) length = end;
    return length;
  }
  [[nodiscard]] char line_end() const override { return shape_.line_end; }
  [[nodiscard]] std::unique_ptr<RecordSplitter> make_splitter() const override {
    return std::make_unique<JsonSplitter>(shape_);
  }

 private:
  JsonShape shape_;
};

}  // namespace

Layout json_layout(JsonFraming framing, const Sample& sample, const model::Schema& schema) {
  const bool lone_returns = sample.text.find('\n') == kNone && sample.text.find("}\r{") != kNone;
  JsonShape shape{framing, lone_returns ? '\r' : '\n', inputs_of(schema)};
  for (std::size_t index = 0; index < shape.inputs.size(); ++index) {
    const Input& input = shape.inputs[index];
    if (input.attribute == schema.time_attribute && !shape.time_input) shape.time_input = index;
    if (input.column.number == 0) continue;
    throw model::DataError(fmt::format("{}: '{}' is read from column {}, but JSON has keys", sample.name,
                                       schema.attributes[input.attribute].name, input.column.number),
                           R"(name the key: FROM "key")");
  }
  return {.format = std::make_unique<JsonFormat>(std::move(shape))};
}

}  // namespace semcep::connectors
