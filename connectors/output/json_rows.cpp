#include "connectors/output/json_rows.h"

#include <cstring>

#include "model/lexical.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using model::Value;
using Shape = model::ResultColumn::Shape;

std::string json_string_between(std::string_view before, std::string_view name, std::string_view after) {
  std::string text(before);
  model::append_json_string(text, name);
  return text.append(after);
}

}  // namespace

JsonRows::Fixed::Fixed(std::string text) : size_(text.size()), padded_(std::move(text)) {
  padded_.resize(size_ + kBlock);
}

char* JsonRows::Fixed::write(char* out) const {
  const char* const text = padded_.data();
  char* const end = out + size_;
  std::size_t at = 0;
  do {
    std::memcpy(out + at, text + at, kBlock);
    at += kBlock;
  } while (out + at < end);
  return end;
}

JsonRows::JsonRows(const std::vector<model::ResultSchema>& schemas, const model::TermTable& terms,
                   model::TextBuffer& out)
    : terms_(terms), out_(out) {
  for (const model::ResultSchema& schema : schemas) {
    templates_.push_back(
        {Fixed(json_string_between(R"({"event":)", schema.event, R"(,"time":")")), schema.has_start});
    for (const model::ResultColumn& column : schema.columns) {
      templates_.back().columns.push_back({column.shape, Fixed(json_string_between(",", column.name, ":"))});
      auto& keys = templates_.back().columns.back().field_keys;
      for (const std::string& field : column.fields)
        keys.emplace_back(json_string_between(keys.empty() ? "" : ",", field, ":"));
    }
  }
}

void JsonRows::write(std::size_t schema, const model::ResultRow& row) {
  const Template& shape = templates_[schema];
  char* out = out_.room(shape.opening.room() + before_start_.room() + 2 * TimeWriter::kRoom);
  out = times_.write(shape.opening.write(out), row.time);
  if (shape.has_start) out = starts_.write(before_start_.write(out), row.start);
  *out++ = '"';
  out_.commit(out);
  const Value* cell = row.cells.data();
  for (const Column& column : shape.columns) {
    column.shape == Shape::kSingle ? put_member(column.key, *cell++) : put_structure(column, cell);
  }
  out_.put('}');
}

[[gnu::always_inline]] inline void JsonRows::put_member(const Fixed& key, Value value) {
  char* const out = key.write(out_.room(key.room() + kMaxNumberLength));
  if (is_bare(value)) return out_.commit(write_bare(out, value));
  out_.commit(out);
  put_value(value);
}

void JsonRows::put_structure(const Column& column, const Value*& cell) {
  out_.commit(column.key.write(out_.room(column.key.room())));
  const std::int64_t count = cell++->as_integer();
  if (column.shape == Shape::kObject) return count == 0 ? out_.put("null") : put_object(column, cell);
  out_.put('[');
  for (std::int64_t i = 0; i < count; ++i) {
    if (i != 0) out_.put(',');
    if (column.shape != Shape::kArray) {
      put_object(column, cell);
    } else if (const Value value = *cell++; is_bare(value)) {
      out_.commit(write_bare(out_.room(kMaxNumberLength), value));
    } else {
      put_value(value);
    }
  }
  out_.put(']');
}

void JsonRows::put_object(const Column& column, const Value*& cell) {
  out_.put('{');
  for (const Fixed& key : column.field_keys) put_member(key, *cell++);
  out_.put('}');
}

void JsonRows::put_value(Value value) {
  if (value.kind() == model::Kind::kString || value.kind() == model::Kind::kIri) {
    put_string(terms_.text(value));
  } else if (const Value meaning = terms_.denoted(value); is_bare(meaning)) {
    out_.commit(write_bare(out_.room(kMaxNumberLength), meaning));
  } else if (value.is_interned()) {
    put_string(value.kind() == model::Kind::kBlank ? "_:" + terms_.lexical_form(value) : terms_.text(value));
  } else if (value.kind() == model::Kind::kDateTime) {
    out_.put('"');
    out_.commit(others_.write(out_.room(TimeWriter::kRoom), value.as_time()));
    out_.put('"');
  } else {
    value.is_bound() ? put_string(model::canonical_text(value)) : out_.put("null");
  }
}

void JsonRows::put_string(std::string_view text) {
  char* out = out_.room(text.size() + 2);
  bool plain = true;
  *out++ = '"';
  for (const char c : text) {
    plain &= static_cast<unsigned char>(c - ' ') < 0x7F - ' ' && c != '"' && c != '\\';
    *out++ = c;
  }
  *out++ = '"';
  plain ? out_.commit(out) : out_.put(json_string_between({}, text, {}));
}

}  // namespace semcep::connectors
