// Each match is a named graph with its time, so that another program can read the output as an RDF stream.
#include <algorithm>

#include <fmt/format.h>

#include "connectors/output/sinks.h"
#include "model/unicode.h"

namespace semcep::connectors {
namespace {

using model::Value;
using Shape = model::ResultColumn::Shape;

class TrigSink final : public FileSink {
 public:
  TrigSink(Schemas schemas, std::string vocabulary, std::unique_ptr<OutputFile> file,
           const model::TermTable& terms)
      : FileSink(std::move(file), terms), schemas_(std::move(schemas)), vocabulary_(std::move(vocabulary)) {}

  void write(std::size_t schema, const model::ResultRow& row) override {
    const std::string node = fmt::format("_:match{}", ++numbered_rows_);
    file_->put(fmt::format("{0} <http://www.w3.org/ns/prov#generatedAtTime> {1} . {0} {{ {0} a {2}", node,
                           terms_.to_ntriples(Value::date_time(row.time)), iri_of(schemas_[schema].event)));
    put_property("start", Value::date_time(row.start));
    const Value* cell = row.cells.data();
    for (const model::ResultColumn& column : schemas_[schema].columns) {
      const bool is_object = column.shape == Shape::kObject || column.shape == Shape::kObjects;
      for (std::int64_t count = column.shape == Shape::kSingle ? 1 : cell++->as_integer(); count > 0;
           --count) {
        is_object ? put_object(column, cell) : put_property(column.name, *cell++);
      }
    }
    file_->put(" }");
    file_->end_line();
  }

 private:
  [[nodiscard]] std::string layout() const override { return "trig"; }

  // An event may be named `:Fire`, which is already in the vocabulary.
  [[nodiscard]] std::string iri_of(std::string_view name) const {
    std::string iri = vocabulary_;
    for (name.remove_prefix(name.starts_with(':') ? 1 : 0); !name.empty();) {
      const auto [code, length] = model::first_character(name);
      const std::string_view bytes = name.substr(0, std::max<std::size_t>(1, length));
      name.remove_prefix(bytes.size());
      if (code >= 0x80 ? !model::is_control(code)
                       : model::is_alphanumeric(code) || code == '_' || code == '-') {
        iri += bytes;
      } else {
        for (const unsigned char byte : bytes) iri += fmt::format("%{:02X}", byte);
      }
    }
    std::string text;
    model::append_ntriples(text, {model::TermType::kIri, iri});
    return text;
  }

  void put_property(std::string_view name, Value value, std::string_view separator = " ; ") {
    if (value.is_bound())
      file_->put(fmt::format("{}{} {}", separator, iri_of(name), terms_.to_ntriples(value)));
  }

  void put_object(const model::ResultColumn& column, const Value*& cell) {
    file_->put(fmt::format(" ; {} [", iri_of(column.name)));
    bool is_first = true;
    for (const std::string& field : column.fields) {
      put_property(field, *cell, is_first ? " " : " ; ");
      is_first = is_first && !cell->is_bound();
      ++cell;
    }
    file_->put(" ]");
  }

  Schemas schemas_;
  std::string vocabulary_;
};

}  // namespace

std::unique_ptr<FileSink> make_trig_sink(Schemas schemas, std::string vocabulary,
                                         std::unique_ptr<OutputFile> file, const model::TermTable& terms) {
  return std::make_unique<TrigSink>(std::move(schemas), std::move(vocabulary), std::move(file), terms);
}

}  // namespace semcep::connectors
