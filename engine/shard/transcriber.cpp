#include "engine/shard/transcriber.h"

#include <algorithm>
#include <map>
#include <ranges>

#include <fmt/core.h>

#include "engine/embed/message_reader.h"
#include "engine/inputs.h"
#include "engine/shard/graph_file.h"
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
        sweeper_(terms_, options_.reclaim_after),
        precedent_(stream_.schema) {}

  Transcript transcribe(std::string_view payload, const Source& source) {
    reclaim_terms();
    forget(precedent_);
    precedent_.next_graph = first_graph_of(source.rank);
    const MessageReader::Rest rest = reader_.read(
        {.payload = payload, .topic = source.topic, .key = source.key, .arrival = source.arrival}, precedent_,
        draft_);
    if (!precedent_.header.empty() && draft_.events.size() == 0)
      reject_lone_header(precedent_.header, source);
    const auto describe = [&](std::size_t row) {
      return model::Reject{.source = std::string(source.name),
                           .line = source.line + reader_.lines_before(row, payload),
                           .record = reader_.record_of(row)};
    };
    if (!rest.foreign.empty()) pass_over(rest.foreign, describe(rest.foreign.front()));
    screen_.sift_or_fail(draft_, model::kDawn, describe);
    return {records_of(draft_.events, source.rank), std::max(newest_of(draft_.events), rest.heartbeat)};
  }

  Transcript transcribe(const File& file, FilePlace& place, const ReadBytes& read) {
    reclaim_terms();
    const std::uint64_t rank = file.number << kOffsetBits | place.offset;
    if (stream_.rdf) {
      const model::EventBatch events =
          read_graph_file(file, place, read, stream_, first_graph_of(rank), options_, terms_);
      return {records_of(events, rank), place.newest};
    }
    FilePieces& pieces =
        files_.try_emplace(file.number, file, stream_.schema, options_, terms_).first->second;
    const std::vector<std::size_t> good = pieces.next(place, read, chunk_);
    if (place.is_end) files_.erase(file.number);
    return {records_of(chunk_.events, good, rank), place.newest};
  }

 private:
  // The rank of a file's events is its number, and the offset of their piece.
  static constexpr int kOffsetBits = 44;

  void reclaim_terms() {
    sweeper_.sweep_if_due([](model::LiveTerms& /*none*/) {});
  }

  // Graphs need numbers that no other task gives.
  static std::uint64_t first_graph_of(std::uint64_t rank) { return model::mix(0, rank) >> 1; }

  std::string_view records_of(const model::EventBatch& events, std::ranges::range auto&& rows,
                              std::uint64_t rank) {
    records_.clear();
    for (const std::size_t row : rows)
      write_record(records_, input_, stream_.schema, events, row, rank, terms_);
    return records_;
  }

  std::string_view records_of(const model::EventBatch& events, std::uint64_t rank) {
    return records_of(events, std::views::iota(std::size_t{0}, events.size()), rank);
  }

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
  connectors::Precedent precedent_;
  Draft draft_;
  std::map<std::uint64_t, FilePieces> files_;  // that are under way, by number
  connectors::Chunk chunk_;
  std::string records_;
  bool has_passed_over_ = false;
};

Transcriber::Transcriber(const RunOptions& options, const std::string& stream)
    : implementation_(std::make_unique<Implementation>(options, stream)) {}

Transcriber::~Transcriber() = default;

Transcriber::Transcript Transcriber::transcribe(std::string_view message, const Source& source) {
  return implementation_->transcribe(message, source);
}

Transcriber::Transcript Transcriber::transcribe(const File& file, FilePlace& place, const ReadBytes& read) {
  return implementation_->transcribe(file, place, read);
}

}  // namespace semcep::engine::shard
