#include "connectors/input/chunk_stream.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "model/diagnostic.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kChunksPerThread = 4;

}  // namespace

struct ChunkStream::Job {
  Chunk chunk;
  Threads::Task task;
  bool parsed = false;
};

// The threads, and a parser for each.
class ChunkStream::Workers {
 public:
  Workers(Threads threads, std::function<std::unique_ptr<ChunkParser>()> make_parser)
      : threads_(std::move(threads)), make_parser_(std::move(make_parser)), parsers_(threads_.size()) {
    parsers_.front() = make_parser_();
  }

  [[nodiscard]] std::size_t chunks_ahead() const {
    return threads_.size() > 1 ? kChunksPerThread * threads_.size() : 1;
  }
  ChunkParser& own_parser() { return *parsers_.front(); }

  void start(Job& job) {
    if (threads_.size() == 1) return;
    job.task.start(threads_, [this, &job] {
      auto& parser = parsers_[Threads::current()];
      if (!parser) parser = make_parser_();
      parser->parse(job.chunk);
    });
  }

  // Meanwhile this thread parses too.
  static void finish(Job& job) {
    if (job.task.finish()) job.parsed = true;
  }

 private:
  Threads threads_;
  std::function<std::unique_ptr<ChunkParser>()> make_parser_;
  std::vector<std::unique_ptr<ChunkParser>> parsers_;
};

ChunkStream::ChunkStream(std::string location, const model::Schema& schema, const SourceOptions& options,
                         Reach reach, model::TermTable& terms)
    : location_(std::move(location)),
      schema_(schema),
      options_(options),
      reach_(reach),
      terms_(terms),
      reader_(location_, options),
      conventions_(schema.attributes.size()) {}

ChunkStream::~ChunkStream() {
  for (const auto& job : jobs_) {
    try {
      Workers::finish(*job);
    } catch (const std::exception&) {  // nobody will ask for that chunk
    }
  }
}

const Layout& ChunkStream::layout() {
  if (layout_ != nullptr) return *layout_;
  layout_ = &reader_.detect(schema_);
  line_ = layout_->first_line;
  workers_ = std::make_unique<Workers>(
      options_.threads, [this] { return std::make_unique<ChunkParser>(schema_, *layout_, reach_, terms_); });
  return *layout_;
}

bool ChunkStream::read_ahead(bool may_wait) {
  if (failure_) return false;
  if (spare_.empty()) spare_.push_back(std::make_unique<Job>());
  Job& job = *spare_.back();
  try {
    if (!reader_.read(job.chunk, may_wait)) return false;
  } catch (const model::DataError&) {
    failure_ = std::current_exception();
  } catch (const RecordTooLong&) {
    failure_ = std::current_exception();
  }
  if (failure_) return false;
  job.parsed = false;
  job.chunk.conventions = conventions_;
  // The chunk that is waited for is parsed on this thread, which spares a pipe's rows the hand-over.
  if (!may_wait) workers_->start(job);
  jobs_.push_back(std::move(spare_.back()));
  spare_.pop_back();
  return true;
}

Chunk* ChunkStream::next() {
  layout();
  if (current_) spare_.push_back(std::move(current_));
  while (jobs_.size() < workers_->chunks_ahead() && read_ahead(jobs_.empty())) {
  }
  if (jobs_.empty()) {
    try {
      if (failure_) std::rethrow_exception(failure_);
    } catch (const RecordTooLong&) {
      throw record_too_long(name(), line_);
    }
    return nullptr;
  }
  current_ = std::move(jobs_.front());
  jobs_.pop_front();
  Workers::finish(*current_);
  Chunk& chunk = current_->chunk;
  const bool up_to_date = std::ranges::equal(chunk.conventions.all, conventions_.all, {},
                                             &Convention::settled, &Convention::settled);
  if (!current_->parsed || !up_to_date) parse_here(chunk);
  settle(chunk);

  const std::uint64_t first_line = std::exchange(line_, line_ + chunk.line_count);
  for (std::uint64_t& line : chunk.events.lines) line += first_line;
  for (Interruption& interruption : chunk.interruptions) interruption.line += first_line;
  const std::uint64_t bytes = chunk.stored_end - std::exchange(stored_end_, chunk.stored_end);
  if (options_.on_progress) options_.on_progress({bytes, chunk.events.size(), reach_ == Reach::kTime});
  return &chunk;
}

void ChunkStream::parse_here(Chunk& chunk) {
  chunk.conventions = conventions_;
  workers_->own_parser().parse(chunk);
}

bool ChunkStream::is_open(std::size_t question) const {
  return conventions_.all[question].settled() == Choice::kOpen;
}

bool ChunkStream::adopt_evidence(const Conventions& found) {
  bool adopted = false;
  for (std::size_t question = 0; question < found.all.size(); ++question) {
    if (!is_open(question) || found.all[question].evidence() == Choice::kOpen) continue;
    conventions_.all[question] = Convention(found.all[question].evidence());
    adopted = true;
  }
  return adopted;
}

void ChunkStream::settle(Chunk& chunk) {
  bool changed = adopt_evidence(chunk.conventions);
  for (std::size_t question = 0; question < conventions_.all.size(); ++question) {
    if (!is_open(question) || !chunk.conventions.all[question].needed()) continue;
    can_be_read_again() ? search_file(question) : search_pipe(question);
    if (is_open(question)) conventions_.all[question] = Convention(Choice::kUntold);
    changed = true;
  }
  if (changed) parse_here(chunk);
}

void ChunkStream::search_file(std::size_t question) {
  ChunkReader reader(location_, options_);
  ChunkParser parser(schema_, reader.detect(schema_), Reach::kNoTerms, terms_);
  try {
    for (Chunk chunk; is_open(question) && reader.read(chunk, true);) {
      chunk.conventions = conventions_;
      parser.parse(chunk);
      adopt_evidence(chunk.conventions);
    }
  } catch (const model::DataError&) {  // the search ends here; the reading proper reports it
  } catch (const RecordTooLong&) {
  }
}

void ChunkStream::search_pipe(std::size_t question) {
  std::size_t searched = 0;
  bool announced = false;
  for (std::size_t at = 0; is_open(question) && searched < kLongestSearch; ++at) {
    if (at == jobs_.size() && !read_ahead(false)) {
      if (reader_.finished() || failure_) return;
      if (!std::exchange(announced, true) && options_.notify) {
        options_.notify(
            fmt::format("{}:{}: note: waiting for a row that tells how dates or numbers are spelled; "
                        "a FORMAT would settle it",
                        name(), line_));
      }
      if (!read_ahead(true)) return;
    }
    Job& job = *jobs_[at];
    Workers::finish(job);
    parse_here(job.chunk);
    job.parsed = true;
    adopt_evidence(job.chunk.conventions);
    searched += job.chunk.buffer.size();
  }
}

void ChunkStream::mark(model::LiveTerms& live) {
  if (current_) current_->chunk.events.mark(live);
  for (const auto& job : jobs_) {
    Workers::finish(*job);
    if (job->parsed) job->chunk.events.mark(live);
  }
}

}  // namespace semcep::connectors
