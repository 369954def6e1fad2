#include "connectors/formats/json_object.h"

#include <algorithm>
#include <vector>

#include <simdjson.h>

#include "connectors/cells/encoding.h"
#include "model/text.h"
#include "model/unicode.h"

namespace semcep::connectors {
namespace {

namespace json = simdjson::ondemand;
using simdjson::error_code;

static_assert(kPadding >= simdjson::SIMDJSON_PADDING);
constexpr std::string_view kHeartbeatKey = "@time";
constexpr std::size_t kDeepestPath = 32;

// The keys that are wanted in one object.
struct Wanted {
  struct Leaf {
    std::string key;
    std::size_t input;
  };

  // `a.b` is a key as it stands, and also the key `b` in `a`.
  void add(std::string_view path, std::size_t input, std::size_t depth = 0) {
    leaves.push_back({std::string(path), input});
    const std::size_t dot = path.find('.');
    if (dot == std::string_view::npos || depth == kDeepestPath) return;
    const std::string_view first = path.substr(0, dot);
    auto child = std::ranges::find_if(
        children, [&](const Wanted& c) { return model::equal_ignoring_case(c.key, first); });
    if (child == children.end()) child = children.insert(child, {.key = std::string(first)});
    child->add(path.substr(dot + 1), input, depth + 1);
  }

  std::string key;
  std::vector<Leaf> leaves;
  std::vector<Wanted> children;
};

[[gnu::cold, gnu::noinline]] bool fold_alike(std::string_view left, std::string_view right) {
  return model::case_folded(left) == model::case_folded(right);
}

// For keys of one length: 0 if they are equal, 1 if they differ in case alone, else 2.
[[gnu::always_inline]] inline std::size_t difference_of(std::string_view left, std::string_view right) {
  std::size_t difference = 0;
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (left[i] == right[i]) continue;
    if (model::to_lower(left[i]) != model::to_lower(right[i])) {
      const bool beyond_ascii = (left[i] & right[i] & 0x80) != 0;
      return beyond_ascii && fold_alike(left, right) ? 1 : 2;
    }
    difference = 1;
  }
  return difference;
}

std::string_view without_space_after(std::string_view token) {
  while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
  return token;
}

// A key without escapes, where it stands: it ends at the last quote before its value.
std::string_view plain_key(json::field& field) {
  const char* end = field.value().raw_json_token().data();
  while (*--end != '"') {
  }
  return {field.key().raw(), end};
}

// Numbers keep their spelling, so that decimals and nanoseconds stay exact. Python writes NaN and Infinity.
error_code read_cell(json::value& value, bool may_have_escapes, CellStore& store, Cell& cell) {
  const std::string_view token = without_space_after(value.raw_json_token());
  if (token.starts_with('"')) {
    cell = Cell(token.substr(1, token.size() - 2));
    if (!may_have_escapes || token.find('\\') == std::string_view::npos) return simdjson::SUCCESS;
    std::string_view text;
    const error_code error = value.get_string().get(text);
    cell = store.keep(text);
    return error;
  }
  if (token.empty()) return simdjson::TAPE_ERROR;
  if (model::is_digit(token.front()) || token.front() == '-' || token == "Infinity") {
    cell = Cell(token, Cell::Kind::kNumber);
  } else if (token == "null" || token == "NaN") {
    cell = {};
  } else if (token == "{" || token == "[") {
    cell = Cell(token, Cell::Kind::kStructure);
  } else if (token == "true" || token == "false") {
    cell = Cell(token);
  } else {
    return simdjson::TAPE_ERROR;
  }
  return simdjson::SUCCESS;
}

Remark malformed(error_code error) {
  switch (error) {
    case simdjson::INCORRECT_TYPE: return {.reason = "the record is not a JSON object"};
    case simdjson::TRAILING_CONTENT: return {.reason = "more follows the JSON object on its line"};
    case simdjson::UTF8_ERROR:
      return {.reason = "the record " + std::string(kUnknownEncoding.what),
              .hint = std::string(kUnknownEncoding.hint)};
    case simdjson::UNCLOSED_STRING: return {.reason = "malformed JSON: a string is never closed"};
    case simdjson::UNESCAPED_CHARS: return {.reason = "malformed JSON: a string has a raw control character"};
    case simdjson::STRING_ERROR: return {.reason = "malformed JSON: a string has a wrong escape"};
    default: return {.reason = "malformed JSON: a comma, colon, quote or bracket is missing or misplaced"};
  }
}

}  // namespace

class JsonObjectReader::Walker {
 public:
  Walker(std::span<const Input> inputs, std::optional<std::size_t> time_input)
      : time_input_(time_input), distances_(inputs.size()) {
    for (std::size_t input = 0; input < inputs.size(); ++input) wanted_.add(inputs[input].column.name, input);
  }

  std::optional<Remark> read(std::string_view record, std::span<Cell> cells, CellStore& store) {
    cells_ = cells;
    store_ = &store;
    error_code error = read_document(record);
    if (error == simdjson::UTF8_ERROR && !is_in_unknown_encoding(record))
      error = read_document(store.keep(as_utf8(record)).text());
    if (error != simdjson::SUCCESS) {
      std::ranges::fill(cells, Cell());
      return malformed(error);
    }
    if (has_input_ || !has_key_) return std::nullopt;
    if (!heartbeat_) return Remark{.kind = Remark::Kind::kControl};
    if (!time_input_) return Remark{.kind = Remark::Kind::kFiller};
    cells[*time_input_] = *heartbeat_;
    return Remark{.kind = Remark::Kind::kHeartbeat};
  }

 private:
  error_code read_document(std::string_view record) {
    std::ranges::fill(cells_, Cell());
    std::ranges::fill(distances_, 2 * kDeepestPath + 2);
    heartbeat_.reset();
    has_key_ = has_input_ = false;
    has_escapes_ = record.find('\\') != std::string_view::npos;
    json::document document;
    json::object object;
    if (const auto error =
            parser_.iterate(record.data(), record.size(), record.size() + kPadding).get(document))
      return error;
    if (const auto error = document.get_object().get(object)) return error;
    if (const auto error = read_object(object, wanted_, 0)) return error;
    const bool at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    return at_end ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
  }

  error_code read_object(json::object& object, const Wanted& wanted, std::size_t depth) {
    for (auto member : object) {
      std::string_view key;
      if (member.error() != simdjson::SUCCESS) return member.error();
      json::field&& field = std::move(member).value_unsafe();
      if (!has_escapes_) {
        key = plain_key(field);
      } else if (const auto error = field.unescaped_key().get(key)) {
        return error;
      }
      if (key.starts_with(' ') || key.ends_with(' ')) key = model::trimmed(key);
      has_key_ = true;
      if (const auto error = read_member(key, field.value(), wanted, depth)) return error;
    }
    return simdjson::SUCCESS;
  }

  error_code read_member(std::string_view key, json::value& value, const Wanted& wanted, std::size_t depth) {
    const bool is_heartbeat = depth == 0 && key == kHeartbeatKey;
    Cell* known = nullptr;  // a value can be read only once
    const auto read_into = [&](Cell& cell) {
      if (known != nullptr) {
        cell = *known;
        return simdjson::SUCCESS;
      }
      known = &cell;
      return read_cell(value, has_escapes_, *store_, cell);
    };
    if (is_heartbeat) {
      if (const auto error = read_into(heartbeat_.emplace())) return error;
    }
    for (const Wanted::Leaf& leaf : wanted.leaves) {
      if (leaf.key.size() != key.size()) continue;
      const std::size_t spelling = difference_of(leaf.key, key);
      if (spelling > 1) continue;
      has_input_ |= !is_heartbeat;
      if (2 * depth + spelling > distances_[leaf.input]) continue;
      distances_[leaf.input] = 2 * depth + spelling;
      if (const auto error = read_into(cells_[leaf.input])) return error;
    }
    if (known != nullptr && known->kind != Cell::Kind::kStructure) return simdjson::SUCCESS;
    for (const Wanted& child : wanted.children) {
      if (child.key.size() != key.size() || difference_of(child.key, key) > 1) continue;
      if (!value.raw_json_token().starts_with('{')) continue;
      json::object object;
      if (const auto error = value.get_object().get(object)) return error;
      return read_object(object, child, depth + 1);
    }
    return simdjson::SUCCESS;
  }

  json::parser parser_;
  Wanted wanted_;
  std::optional<std::size_t> time_input_;

  // Of the record at hand.
  std::span<Cell> cells_;
  CellStore* store_ = nullptr;
  std::vector<std::size_t> distances_;  // of each cell's key from the input's name: the exact spelling wins
  std::optional<Cell> heartbeat_;
  bool has_escapes_ = false;
  bool has_key_ = false;
  bool has_input_ = false;
};

JsonObjectReader::JsonObjectReader(std::span<const Input> inputs, std::optional<std::size_t> time_input)
    : walker_(std::make_unique<Walker>(inputs, time_input)) {}

JsonObjectReader::~JsonObjectReader() = default;

std::optional<Remark> JsonObjectReader::read(std::string_view record, std::span<Cell> cells,
                                             CellStore& store) {
  return walker_->read(record, cells, store);
}

}  // namespace semcep::connectors
