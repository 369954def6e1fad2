#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "connectors/input/chunk_parser.h"
#include "connectors/input/chunk_reader.h"
#include "connectors/source.h"

namespace semcep::connectors {

// The parsed chunks of one input, in order. With several threads it parses ahead.
//
// A chunk is parsed under the conventions that are settled when it is read. If more are settled by the time
// its turn comes, by its own evidence or another's, it is parsed again. That happens a few times in a whole
// input.
class ChunkStream {
 public:
  // Reads nothing yet. All arguments but `location` must outlive it.
  ChunkStream(std::string location, const model::Schema& schema, const SourceOptions& options, Reach reach,
              model::TermTable& terms);
  ChunkStream(const ChunkStream&) = delete;
  ChunkStream& operator=(const ChunkStream&) = delete;
  ~ChunkStream();

  [[nodiscard]] const std::string& name() const { return reader_.name(); }
  [[nodiscard]] bool can_be_read_again() const { return reader_.can_be_read_again(); }
  // Reads the start of the input if it has not yet.
  const Layout& layout();

  // Null at the end. The chunk is the caller's until the next call, and its lines are those of the input.
  // A failure throws model::DataError in its turn.
  Chunk* next();

  // See EventSource::mark.
  void mark(model::LiveTerms& live);

 private:
  struct Job;
  class Workers;

  bool read_ahead(bool may_wait);
  void parse_here(Chunk& chunk);
  bool adopt_evidence(const Conventions& found);
  [[nodiscard]] bool is_open(std::size_t question) const;
  void settle(Chunk& chunk);
  void search_file(std::size_t question);
  void search_pipe(std::size_t question);

  std::string location_;
  const model::Schema& schema_;
  const SourceOptions& options_;
  Reach reach_;
  model::TermTable& terms_;
  ChunkReader reader_;
  const Layout* layout_ = nullptr;
  Conventions conventions_;
  std::uint64_t line_ = 0;        // of the next chunk
  std::uint64_t stored_end_ = 0;  // of the last
  std::exception_ptr failure_;
  std::unique_ptr<Workers> workers_;
  std::deque<std::unique_ptr<Job>> jobs_;
  std::unique_ptr<Job> current_;
  std::vector<std::unique_ptr<Job>> spare_;
};

}  // namespace semcep::connectors
