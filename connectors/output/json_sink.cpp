#include <cstring>

#include "connectors/output/sinks.h"
#include "connectors/output/value_text.h"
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

// Text that is the same in every row. It is copied in blocks, which may reach past its end.
class Fixed {
 public:
  explicit Fixed(std::string text) : size_(text.size()), padded_(std::move(text)) {
    padded_.resize(size_ + kBlock);
  }

  [[nodiscard]] std::size_t room() const { return padded_.size(); }
  char* write(char* out) const {
    const char* const text = padded_.data();
    char* const end = out + size_;
    std::size_t at = 0;
    do {
      std::memcpy(out + at, text + at, kBlock);
    } while (out + (at += kBlock) < end);
    return end;
  }

 private:
  static constexpr std::size_t kBlock = 32;

  std::size_t size_;
  std::string padded_;
};

class JsonSink final : public FileSink {
 public:
  JsonSink(const Schemas& schemas, std::unique_ptr<OutputFile> file, const model::TermTable& terms)
      : FileSink(std::move(file), terms) {
    for (const model::ResultSchema& schema : schemas) {
      templates_.push_back({Fixed(json_string_between(R"({"event":)", schema.event, R"(,"time":")"))});
      for (const model::ResultColumn& column : schema.columns) {
        templates_.back().columns.push_back(
            {column.shape, Fixed(json_string_between(",", column.name, ":"))});
        auto& keys = templates_.back().columns.back().field_keys;
        for (const std::string& field : column.fields)
          keys.emplace_back(json_string_between(keys.empty() ? "" : ",", field, ":"));
      }
    }
  }

  void write(std::size_t schema, const model::ResultRow& row) override {
    const Template& shape = templates_[schema];
    char* out = file_->room(shape.opening.room() + before_start_.room() + 2 * TimeWriter::kRoom);
    out = times_.write(shape.opening.write(out), row.time);
    out = starts_.write(before_start_.write(out), row.start);
    *out++ = '"';
    file_->commit(out);
    const Value* cell = row.cells.data();
    for (const Column& column : shape.columns) {
      column.shape == Shape::kSingle ? put_member(column.key, *cell++) : put_structure(column, cell);
    }
    file_->put('}');
    file_->end_line();
  }

 private:
  struct Column {
    Shape shape;
    Fixed key;
    std::vector<Fixed> field_keys;
  };
  struct Template {
    Fixed opening;
    std::vector<Column> columns;
  };

  void put_member(const Fixed& key, Value value) {
    char* const out = key.write(file_->room(key.room() + kMaxNumberLength));
    if (is_bare(value)) return file_->commit(write_bare(out, value));
    file_->commit(out);
    put_value(value);
  }

  void put_structure(const Column& column, const Value*& cell) {
    file_->commit(column.key.write(file_->room(column.key.room())));
    const std::int64_t count = cell++->as_integer();
    if (column.shape == Shape::kObject) return count == 0 ? file_->put("null") : put_object(column, cell);
    file_->put('[');
    for (std::int64_t i = 0; i < count; ++i) {
      if (i != 0) file_->put(',');
      column.shape == Shape::kArray ? put_value(*cell++) : put_object(column, cell);
    }
    file_->put(']');
  }

  void put_object(const Column& column, const Value*& cell) {
    file_->put('{');
    for (const Fixed& key : column.field_keys) put_member(key, *cell++);
    file_->put('}');
  }

  void put_value(Value value) {
    if (value.kind() == model::Kind::kString || value.kind() == model::Kind::kIri) {
      put_string(terms_.text(value));
    } else if (const Value meaning = terms_.denoted(value); is_bare(meaning)) {
      file_->commit(write_bare(file_->room(kMaxNumberLength), meaning));
    } else if (value.is_interned()) {
      put_string(value.kind() == model::Kind::kBlank ? "_:" + terms_.lexical_form(value)
                                                     : terms_.text(value));
    } else if (value.kind() == model::Kind::kDateTime) {
      file_->put('"');
      file_->commit(others_.write(file_->room(TimeWriter::kRoom), value.as_time()));
      file_->put('"');
    } else {
      value.is_bound() ? put_string(model::canonical_text(value)) : file_->put("null");
    }
  }

  void put_string(std::string_view text) {
    char* out = file_->room(text.size() + 2);
    bool plain = true;
    *out++ = '"';
    for (const char c : text) {
      plain &= static_cast<unsigned char>(c - ' ') < 0x7F - ' ' && c != '"' && c != '\\';
      *out++ = c;
    }
    *out++ = '"';
    plain ? file_->commit(out) : file_->put(json_string_between({}, text, {}));
  }

  std::vector<Template> templates_;
  Fixed before_start_{R"(","start":")"};
  TimeWriter times_;
  TimeWriter starts_;
  TimeWriter others_;
};

}  // namespace

std::unique_ptr<FileSink> make_json_sink(const Schemas& schemas, std::unique_ptr<OutputFile> file,
                                         const model::TermTable& terms) {
  return std::make_unique<JsonSink>(schemas, std::move(file), terms);
}

}  // namespace semcep::connectors
