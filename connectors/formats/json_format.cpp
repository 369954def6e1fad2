#include "connectors/formats/json_format.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "connectors/formats/json_object.h"
#include "connectors/limits.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// The quote that closes the string which opens at `at`, or a place past the text.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
  return at;
}

// Where the object that opens at `at` ends, or kNone.
std::size_t end_of_object(std::string_view text, std::size_t at) {
  for (std::size_t depth = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      at = end_of_string(text, at);
    } else if (text[at] == '{') {
      ++depth;
    } else if (text[at] == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return kNone;
}

// True if more than kDeepestJson brackets are open at once.
bool is_too_deep(std::string_view text) {
  if (text.size() <= kDeepestJson) [[likely]]
    return false;
  const auto opens = [](char c) { return c == '{' || c == '['; };
  if (static_cast<std::size_t>(std::ranges::count_if(text, opens)) <= kDeepestJson) return false;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size() && depth <= kDeepestJson; ++at) {
    if (text[at] == '"') {
      at = end_of_string(text, at);
    } else if (opens(text[at])) {
      ++depth;
    } else if ((text[at] == '}' || text[at] == ']') && depth != 0) {
      --depth;
    }
  }
  return depth > kDeepestJson;
}

Remark too_deep() {
  return {.reason = fmt::format("the JSON is nested more than {} deep", model::with_thousands(kDeepestJson))};
}

// True if the last line that is no comment closes the array.
bool closes_array(std::string_view text) {
  while (true) {
    text = model::trimmed(text);
    const std::size_t last_line = text.find_last_of("\r\n") + 1;
    if (!is_json_comment(text.substr(last_line))) return text.ends_with(']');
    text = text.substr(0, last_line);
  }
}

struct JsonShape {
  Family family;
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
    if (shape_.family == Family::kJsonLines) {
      split_lines(text, records);
    } else {
      split_elements(text, last, records);
    }
  }

  const std::vector<Cell>& cells(std::size_t input) override { return columns_[input]; }

  [[nodiscard]] Remark::Kind excuse(std::string_view record) const override {
    return is_json_comment(model::trimmed(record)) ? Remark::Kind::kFiller : Remark::Kind::kReject;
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
    const auto check_gap = [&](std::size_t begin, std::size_t end) {
      if (!is_too_deep(text.substr(begin, end - begin))) return;
      count_lines_to(text.find('[', begin));
      add(text, counted, std::min(end, text.size()), records);
    };
    bool cut_in_object = false;
    std::size_t gap = 0;
    for (auto [begin, end] = next_json_element(text, 0); begin != kNone;
         std::tie(begin, end) = next_json_element(text, end)) {
      cut_in_object = end == kNone;
      check_gap(std::exchange(gap, std::min(end, text.size())), begin);
      count_lines_to(begin);
      add(text, begin, std::min(end, text.size()), records);
    }
    check_gap(gap, text.size());
    if (last && shape_.family == Family::kJsonArray && !cut_in_object && !closes_array(text)) {
      add(text, text.size(), text.size(), records);
      records.remarks.back().reason = "the JSON array is never closed, so the input may be cut short";
    }
    count_lines_to(text.size());
  }

  void add(std::string_view text, std::size_t begin, std::size_t end, Records& records) {
    const std::string_view record = text.substr(begin, end - begin);
    const bool deep = is_too_deep(record);
    if (deep) std::ranges::fill(row_, Cell());
    if (auto remark = deep ? too_deep() : objects_.read(record, row_, store_)) {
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
    if (shape_.family == Family::kJsonLines) return text.rfind(shape_.line_end) + 1;
    std::size_t length = 0;
    // A comment stays with what follows it, so that the last chunk has the end of the array.
    for (auto [begin, end] = next_json_element(text, 0); end != kNone;
         std::tie(begin, end) = next_json_element(text, end)) {
      if (!is_json_comment(text.substr(begin, 3))) length = end;
    }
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

bool is_json_comment(std::string_view text) {
  return text.starts_with('#') || text.starts_with("//") || text.starts_with("```");
}

std::pair<std::size_t, std::size_t> next_json_element(std::string_view text, std::size_t at) {
  const std::size_t begin = text.find_first_not_of(" \t\r\n,[]", at);
  if (begin == kNone) return {kNone, kNone};
  if (text[begin] == '{') return {begin, end_of_object(text, begin)};
  return {begin, text.find_first_of(is_json_comment(text.substr(begin, 3)) ? "\r\n" : "{]\n", begin)};
}

Layout json_layout(Family family, const Sample& sample, const model::Schema& schema) {
  const bool lone_returns = sample.text.find('\n') == kNone && sample.text.find("}\r{") != kNone;
  JsonShape shape{family, lone_returns ? '\r' : '\n', inputs_of(schema)};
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
