#include "engine/shard/transcriber.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "engine/embed/message_reader.h"
#include "engine/inputs.h"
#include "engine/shard/records.h"
#include "engine/term_sweeper.h"
#include "model/text.h"

namespace semcep::engine::shard {
namespace {

std::size_t input_named(const patterns::Program& program, const std::string& name) {
  const std::vector<std::size_t> streams = input_streams(program);
  const auto found = std::ranges::find_if(
      streams, [&](std::size_t stream) { return goes_by(program.streams[stream], name); });
  if (found == streams.end())
    throw model::UsageError("the program has no stream '" + model::printable(name) + "' that reads an input");
  return found - streams.begin();
}

}  // namespace

class Transcriber::Implementation {
 public:
  Implementation(RunOptions options, const std::string& stream)
      : options_(std::move(options)),
        job_(options_),
        input_(input_named(job_.program, stream)),
        stream_(job_.program.streams[input_streams(job_.program)[input_]]),
        reader_(stream_, terms_),
        screen_(options_, {}),
        sweeper_(terms_, options_.reclaim_after) {}

  Transcript transcribe(std::string_view payload, const Source& source) {
    sweeper_.sweep_if_due([](model::LiveTerms& /*none*/) {});
    auto precedent = precedents_.find(source.name);
    if (precedent == precedents_.end()) precedent = precedents_.emplace(source.name, stream_.schema).first;
    if (source.stands_alone) forget(precedent->second);
    // Graphs need numbers that no other task gives.
    precedent->second.next_graph = model::mix(0, source.rank) >> 1;
    const MessageReader::Rest rest = reader_.read(
        {.payload = payload, .topic = source.topic, .key = source.key, .arrival = source.arrival},
        precedent->second, draft_);
    if (source.stands_alone && !precedent->second.header.empty() && draft_.events.size() == 0)
      reject_lone_header(precedent->second.header, source);
    const auto describe = [&](std::size_t row) {
      return model::Reject{.source = std::string(source.name),
                           .line = source.line + reader_.lines_before(row, payload),
                           .record = reader_.record_of(row)};
    };
    if (!rest.foreign.empty()) pass_over(rest.foreign, describe(rest.foreign.front()));
    screen_.sift_or_fail(draft_, model::kDawn, describe);

    const model::EventBatch& events = draft_.events;
    records_.clear();
    for (std::size_t row = 0; row < events.size(); ++row)
      write_record(records_, input_, stream_.schema, events, row, source.rank, terms_);
    return {records_, events.size(), std::max(newest_of(events), rest.heartbeat)};
  }

 private:
  static void forget(connectors::Precedent& precedent) {
    precedent.header.clear();
    precedent.has_rows = true;  // which spares each row the long search for a header
    std::ranges::fill(precedent.conventions.all, connectors::Convention());
  }

  void reject_lone_header(const std::string& header, const Source& source) const {
    const model::Reject reject{std::string(source.name), source.line,
                               "a header holds only for the rows of its own message",
                               "send the columns in the order of their declaration, or send JSON", header};
    if (options_.on_reject) options_.on_reject(reject);
    if (!options_.skip_rejects)
      throw model::DataError(fmt::format("{}:{}: {}", reject.source, reject.line, reject.reason),
                             reject.hint);
  }

  void pass_over(const std::vector<std::size_t>& rows, const model::Reject& first) {
    for (Draft::Fault& fault : draft_.faults) fault.is_excused = std::ranges::binary_search(rows, fault.row);
    if (std::exchange(has_passed_over_, true) || !options_.notify) return;
    options_.notify(
        fmt::format("{}:{}: note: passing over records with none of the stream's keys, starting here: {}",
                    first.source, first.line, model::printable(first.record)));
  }

  RunOptions options_;
  Job job_;
  std::size_t input_;
  const patterns::Stream& stream_;
  model::TermTable terms_;
  MessageReader reader_;
  Screen screen_;
  TermSweeper sweeper_;
  std::map<std::string, connectors::Precedent, std::less<>> precedents_;
  Draft draft_;
  std::string records_;
  bool has_passed_over_ = false;
};

Transcriber::Transcriber(const RunOptions& options, const std::string& stream)
    : implementation_(std::make_unique<Implementation>(options, stream)) {}

Transcriber::~Transcriber() = default;

Transcriber::Transcript Transcriber::transcribe(std::string_view message, const Source& source) {
  return implementation_->transcribe(message, source);
}

}  // namespace semcep::engine::shard
