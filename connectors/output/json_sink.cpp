#include "connectors/output/json_rows.h"
#include "connectors/output/sinks.h"

namespace semcep::connectors {
namespace {

class JsonSink final : public FileSink {
 public:
  JsonSink(const Schemas& schemas, std::unique_ptr<OutputFile> file, const model::TermTable& terms)
      : FileSink(std::move(file), terms), rows_(schemas, terms, *file_) {}

  void write(std::size_t schema, const model::ResultRow& row) override {
    rows_.write(schema, row);
    file_->end_line();
  }

 private:
  [[nodiscard]] std::string layout() const override { return "jsonl"; }

  JsonRows rows_;
};

}  // namespace

std::unique_ptr<FileSink> make_json_sink(const Schemas& schemas, std::unique_ptr<OutputFile> file,
                                         const model::TermTable& terms) {
  return std::make_unique<JsonSink>(schemas, std::move(file), terms);
}

}  // namespace semcep::connectors
