#include "connectors/live/graph_decoder.h"

#include <fmt/core.h>

#include "connectors/graphs/assembler.h"
#include "connectors/limits.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using model::Value;

bool is_directive(const rdf::Statement& statement) {
  if (statement.mistake || !statement.quads.empty()) return false;
  const std::string word = model::lowered(statement.text.substr(0, statement.text.find_first_of(" \t\r\n<")));
  return word.starts_with('@') || word == "prefix" || word == "base";
}

class GraphDecoder final : public Decoder, AssemblySink {
 public:
  GraphDecoder(const model::Schema& schema, LiveStream::Graphs graphs, model::TermTable& terms)
      : document_{.base = std::move(graphs.stream_iri)},
        time_property_(std::move(graphs.time_property)),
        terms_(terms) {
    chunk_.events.columns.resize(schema.attributes.size());
  }

  void decode(std::span<const Message> messages, Precedent& precedent, const TakeChunk& take) override {
    precedent_ = &precedent;
    if (precedent.is_cut_into_lines) return read_lines(messages, take);
    Assembler assembler(time_property_, true, *this);
    for (const Message& message : messages) {
      clear(chunk_);
      number_ = message.number;
      const std::string_view payload = without_byte_order_mark(message.payload);
      std::optional<Remark> fault = fault_of(message);
      if (!fault) fault = read_document(payload, assembler);
      if (fault) {
        clear(chunk_);
        append_remark(chunk_, std::move(*fault), number_, payload);
      }
      take(chunk_);
    }
  }

 private:
  std::optional<Remark> read_document(std::string_view payload, Assembler& assembler) {
    text_.assign(payload) += '\n';
    std::string_view rest = text_;
    rdf::StatementReader reader(document_);
    const rdf::Statement* statement = nullptr;
    while ((statement = reader.take(rest, true)) != nullptr && !statement->mistake)
      assembler.add(*statement, reader.is_line_based());
    assembler.finish();
    if (statement == nullptr) return std::nullopt;
    return Remark{.reason = statement->mistake->cause, .hint = statement->mistake->hint};
  }

  // All that lasts between calls is text, which is read again, so that it can be saved.
  void read_lines(std::span<const Message> lines, const TakeChunk& take) {
    rdf::StatementReader reader(document_);
    Assembler assembler(time_property_, true, *this);
    for (std::string_view directives = precedent_->directives; reader.take(directives, true) != nullptr;) {
    }
    text_ = std::move(precedent_->unfinished);
    for (const Message& line : lines) {
      clear(chunk_);
      number_ = line.number;
      if (line.is_too_long) {
        append_remark(chunk_, *fault_of(line), number_, line.payload);
        text_.clear();
        take(chunk_);
        continue;
      }
      text_.append(without_byte_order_mark(line.payload));
      text_ += '\n';
      // Only these end a statement of TriG, and a long one is not scanned again for each of its lines.
      if (line.payload.find_first_of(".}>") != std::string_view::npos || model::trimmed(text_).empty())
        read_statements(reader, assembler);
      if (text_.size() + assembler.pending_record().text.size() > kLongestRecord) {
        reject({0, text_.empty() ? assembler.pending_record().text : text_},
               fmt::format("the graph is longer than {} MiB", kLongestRecord >> 20),
               "look for a quote or a brace that is never closed");
        text_.clear();
        take(chunk_);
        assembler.finish();
        continue;
      }
      // Whether or not a graph follows, that time has come.
      if (const auto time = assembler.pending_time()) heartbeat(*time);
      take(chunk_);
    }
    const std::string_view pending = assembler.pending_record().text;
    precedent_->unfinished = fmt::format("{}{}{}", pending, pending.empty() ? "" : "\n", text_);
  }

  void read_statements(rdf::StatementReader& reader, Assembler& assembler) {
    std::string_view rest = text_;
    while (const rdf::Statement* statement = reader.take(rest, false)) {
      if (is_directive(*statement)) remember(std::string(statement->text) + '\n');
      assembler.add(*statement, reader.is_line_based());
    }
    text_.erase(0, text_.size() - rest.size());
  }

  // A sender repeats its directives whenever it connects.
  void remember(const std::string& directive) {
    std::string& directives = precedent_->directives;
    if (const std::size_t at = ('\n' + directives).find('\n' + directive); at != std::string::npos)
      directives.erase(at, directive.size());
    if (directives.size() < kLongestRecord) directives += directive;
  }

  void event(model::Time time, model::GraphPacker& graph, const Record& record) override {
    graph.finish(precedent_->next_graph++);
    model::EventBatch& events = chunk_.events;
    events.resize(events.size() + 1);
    events.times.back() = time;
    events.lines.back() = number_;
    events.columns.front().back() = Value::date_time(time);
    events.columns[model::kShapeColumn].back() = terms_.string(graph.shape());
    events.columns[model::kVaryingTermsColumn].back() = terms_.string(graph.varying_terms());
    chunk_.extents.push_back(append_text(chunk_, record.text));
  }

  void heartbeat(model::Time time) override {
    append_remark(chunk_, {.kind = Remark::Kind::kHeartbeat}, number_, model::format_time(time));
    chunk_.interruptions.back().time = time;
  }

  void reject(const Record& record, const std::string& reason, const std::string& hint) override {
    append_remark(chunk_, {.reason = reason, .hint = hint}, number_, record.text);
  }

  void pass_over(const Record& record) override {
    // One statement may have many such triples.
    if (!chunk_.interruptions.empty() && chunk_.interruptions.back().kind == Remark::Kind::kControl) return;
    append_remark(chunk_, {.kind = Remark::Kind::kControl}, number_, record.text.substr(0, 1000));
  }

  rdf::Document document_;
  std::string time_property_;
  model::TermTable& terms_;
  Chunk chunk_;
  std::string text_;
  Precedent* precedent_ = nullptr;
  std::uint64_t number_ = 0;  // of the message at hand
};

}  // namespace

std::unique_ptr<Decoder> make_graph_decoder(const model::Schema& schema, LiveStream::Graphs graphs,
                                            model::TermTable& terms) {
  return std::make_unique<GraphDecoder>(schema, std::move(graphs), terms);
}

}  // namespace semcep::connectors
