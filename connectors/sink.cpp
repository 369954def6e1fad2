#include "connectors/sink.h"

#include "connectors/cells/encoding.h"
#include "connectors/output/sinks.h"
#include "model/text.h"

namespace semcep::connectors {

std::unique_ptr<model::ResultSink> open_sink(std::vector<model::ResultSchema> schemas,
                                             const SinkOptions& options, const model::TermTable& terms) {
  auto file = std::make_unique<OutputFile>(options.destination);
  OutputFormat fitting = file->is_terminal() ? OutputFormat::kTable : OutputFormat::kJsonLines;
  if (model::lowered(options.destination).ends_with(".csv")) fitting = OutputFormat::kCsv;
  if (model::lowered(options.destination).ends_with(".trig")) fitting = OutputFormat::kTrig;
  switch (options.format.value_or(fitting)) {
    case OutputFormat::kCsv: return make_csv_sink(std::move(schemas), std::move(file), terms);
    case OutputFormat::kTable: return make_table_sink(std::move(schemas), std::move(file), terms);
    case OutputFormat::kTrig:
      return make_trig_sink(std::move(schemas), options.vocabulary, std::move(file), terms);
    default: return make_json_sink(schemas, std::move(file), terms);
  }
}

struct RejectLog::State : OutputFile {
  using OutputFile::OutputFile;
};

RejectLog::RejectLog(const std::string& path) : state_(std::make_unique<State>(path)) {}

RejectLog::~RejectLog() = default;

void RejectLog::write(const model::Reject& reject) {
  std::string line = R"({"source":)";
  model::append_json_string(line, as_utf8(reject.source));
  line.append(R"(,"line":)").append(std::to_string(reject.line)).append(R"(,"reason":)");
  model::append_json_string(line, reject.reason);
  line.append(R"(,"record":)");
  model::append_json_string(line, as_utf8(reject.record));
  state_->put(line += '}');
  state_->end_line();
}

void RejectLog::flush() { state_->flush(); }

}  // namespace semcep::connectors
