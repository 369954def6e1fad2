#include "connectors/sink.h"

#include "connectors/output/sinks.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

std::unique_ptr<FileSink> open_file_sink(Schemas schemas, const SinkOptions& options,
                                         const model::TermTable& terms) {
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

}  // namespace

std::unique_ptr<Sink> open_sink(Schemas schemas, const SinkOptions& options, const model::TermTable& terms) {
  if (!is_url(options.destination)) {
    std::unique_ptr<FileSink> sink = open_file_sink(std::move(schemas), options, terms);
    sink->set_options(options);
    return sink;
  }
  const Url url(options.destination);
  if (options.format.value_or(OutputFormat::kJsonLines) != OutputFormat::kJsonLines)
    throw model::UsageError(url.shown + " takes matches as JSON", "leave out --format");
  return sink_into(open_outlet(url, options.delivery), url.shown, std::move(schemas), terms);
}

}  // namespace semcep::connectors
