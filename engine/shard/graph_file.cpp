#include "engine/shard/graph_file.h"

#include <algorithm>

#include "connectors/graphs/assembler.h"
#include "connectors/limits.h"
#include "model/text.h"

namespace semcep::engine::shard {
namespace {

using connectors::Record;

class GraphCollector final : public connectors::AssemblySink {
 public:
  GraphCollector(const File& file, FilePlace& place, std::size_t columns, std::uint64_t first_graph,
                 const RunOptions& options, model::TermTable& terms)
      : file_(file),
        place_(place),
        terms_(terms),
        options_(reporting_options(options)),
        reporter_(file.name, options_),
        next_graph_(first_graph) {
    events_.columns.resize(columns);
  }

  void event(model::Time time, model::GraphPacker& graph, const Record& record) override {
    if (file_.is_late(time, place_))
      return reporter_.report_late(record.line, record.text, time, place_.newest);
    heartbeat(time);
    graph.finish(next_graph_++);
    events_.resize(events_.size() + 1);
    events_.times.back() = time;
    events_.columns[model::kShapeColumn].back() = terms_.string(graph.shape());
    events_.columns[model::kVaryingTermsColumn].back() = terms_.string(graph.varying_terms());
  }

  void heartbeat(model::Time time) override { place_.newest = std::max(place_.newest, time); }

  void reject(const Record& record, const std::string& reason, const std::string& hint) override {
    reporter_.report({{.reason = reason, .hint = hint}, {}, record.line}, record.text);
  }

  void pass_over(const Record& record) override {
    if (std::exchange(has_passed_over_, true)) return;
    reporter_.notify(record.line, "note: passing over triples of the default graph, starting here: " +
                                      model::printable(record.text));
  }

  model::EventBatch take() { return std::move(events_); }

 private:
  const File& file_;
  FilePlace& place_;
  model::TermTable& terms_;
  connectors::SourceOptions options_;
  connectors::RejectReporter reporter_;
  std::uint64_t next_graph_;
  model::EventBatch events_;
  bool has_passed_over_ = false;
};

}  // namespace

model::EventBatch read_graph_file(const File& file, FilePlace& place, const ReadBytes& read,
                                  const patterns::Stream& stream, std::uint64_t first_graph,
                                  const RunOptions& options, model::TermTable& terms) {
  const std::string bytes = read(0, connectors::kLongestRecord + 1);
  if (bytes.size() > connectors::kLongestRecord)
    throw model::DataError(file.name + ": on Flink, a file of RDF has at most 16 MiB", "split it");
  rdf::Document document = rdf::document_at(file.name);
  if (!stream.rdf->stream_iri.empty()) document.base = stream.rdf->stream_iri;
  rdf::StatementReader reader(document);
  GraphCollector collector(file, place, stream.schema.attributes.size(), first_graph, options, terms);
  connectors::Assembler assembler(stream.rdf->time_property, true, collector);
  for (std::string_view text = file.text_in(bytes);
       const rdf::Statement* statement = reader.take(text, true);)
    assembler.add(*statement, reader.is_line_based());
  assembler.finish();
  place.is_end = true;
  return collector.take();
}

}  // namespace semcep::engine::shard
