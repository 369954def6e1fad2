// Each match is a named graph with its time, so that another program can read the output as an RDF stream.
#include <fmt/format.h>

#include "connectors/output/sinks.h"
#include "model/iri.h"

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
    file_->put(fmt::format("{0} <http://www.w3.org/ns/prov#generatedAtTime> {1} . {0} {{", node,
                           terms_.to_ntriples(Value::date_time(row.time))));
    schemas_[schema].is_graph ? put_triples(row.cells.subspan(1)) : put_match(node, schemas_[schema], row);
    file_->put(" }");
    file_->end_line();
  }

 private:
  [[nodiscard]] std::string layout() const override { return "trig"; }

  [[nodiscard]] std::string iri_of(std::string_view name) const {
    std::string text;
    model::append_ntriples(text, {model::TermType::kIri, model::iri_of_name(vocabulary_, name)});
    return text;
  }

  void put_triples(std::span<const Value> terms) {
    for (std::size_t at = 0; at < terms.size(); ++at)
      file_->put((at > 0 && at % 3 == 0 ? " . " : " ") + terms_.to_ntriples(terms[at]));
  }

  void put_match(const std::string& node, const model::ResultSchema& schema, const model::ResultRow& row) {
    file_->put(fmt::format(" {} a {}", node, iri_of(schema.event)));
    if (schema.has_start) put_property("start", Value::date_time(row.start));
    const Value* cell = row.cells.data();
    for (const model::ResultColumn& column : schema.columns) {
      const bool is_object = column.shape == Shape::kObject || column.shape == Shape::kObjects;
      const bool is_arguments = !schema.has_start && column.shape == Shape::kArray;  // their order matters
      const std::int64_t count = column.shape == Shape::kSingle ? 1 : cell++->as_integer();
      for (std::int64_t place = 1; place <= count; ++place) {
        is_object ? put_object(column, cell)
                  : put_property(is_arguments ? fmt::format("arg{}", place) : column.name, *cell++);
      }
    }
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
