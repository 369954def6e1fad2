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

class JsonSink final : public FileSink {
 public:
  JsonSink(const Schemas& schemas, std::unique_ptr<OutputFile> file, const model::TermTable& terms)
      : FileSink(std::move(file), terms) {
    for (const model::ResultSchema& schema : schemas) {
      Template& made = templates_.emplace_back();
      made.opening = json_string_between(R"({"event":)", schema.event, R"(,"time":")");
      for (const model::ResultColumn& column : schema.columns) {
        made.columns.push_back({column.shape, json_string_between(",", column.name, ":")});
        auto& keys = made.columns.back().field_keys;
        for (const std::string& field : column.fields)
          keys.push_back(json_string_between(keys.empty() ? "" : ",", field, ":"));
      }
    }
  }

  void write(std::size_t schema, const model::ResultRow& row) override {
    file_->put(templates_[schema].opening);
    file_->commit(times_.write(file_->room(model::kMaxTimeLength), row.time));
    file_->put(R"(","start":")");
    file_->commit(starts_.write(file_->room(model::kMaxTimeLength), row.start));
    file_->put('"');
    const Value* cell = row.cells.data();
    for (const Column& column : templates_[schema].columns) put_column(column, cell);
    file_->put('}');
    file_->end_line();
  }

 private:
  // All that does not change from row to row is spelled out once.
  struct Column {
    Shape shape;
    std::string key;
    std::vector<std::string> field_keys;
  };
  struct Template {
    std::string opening;
    std::vector<Column> columns;
  };

  void put_column(const Column& column, const Value*& cell) {
    file_->put(column.key);
    if (column.shape == Shape::kSingle) return put_value(*cell++);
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
    for (const std::string& key : column.field_keys) {
      file_->put(key);
      put_value(*cell++);
    }
    file_->put('}');
  }

  void put_value(Value value) {
    if (const Value meaning = terms_.denoted(value); is_bare(meaning)) {
      file_->commit(write_bare(file_->room(kMaxNumberLength), meaning));
    } else if (value.is_interned()) {
      put_string(value.kind() == model::Kind::kBlank ? "_:" + terms_.lexical_form(value)
                                                     : terms_.text(value));
    } else if (value.kind() == model::Kind::kDateTime) {
      file_->put('"');
      file_->commit(others_.write(file_->room(model::kMaxTimeLength), value.as_time()));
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
