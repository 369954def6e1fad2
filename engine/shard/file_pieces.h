#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "connectors/input/chunk_parser.h"
#include "connectors/input/reject_reporter.h"
#include "engine/run.h"

namespace semcep::engine::shard {

// How far a file has been read. Checkpoints keep it, and all else is learnt from the file again.
struct FilePlace {
  std::uint64_t offset = 0;
  std::uint64_t line = 1;
  model::Time newest = model::kDawn;  // of the events and heartbeats before it
  bool is_end = false;
};

// A file whose bytes the caller fetches.
struct File {
  [[nodiscard]] bool is_late(model::Time time, const FilePlace& place) const {
    return max_delay && time < model::shifted(place.newest, -*max_delay);
  }
  // Its first bytes without a byte order mark. Throws model::DataError unless they may be text in UTF-8.
  [[nodiscard]] std::string_view text_in(std::string_view start) const;

  std::string name;
  std::uint64_t number = 0;  // its place among the files of its stream
  std::optional<model::Duration> max_delay;
  std::size_t piece_size = 0;  // no answer depends on it
};

// Gives `size` bytes of a file's text from `offset` on, and fewer only at its end.
using ReadBytes = std::function<std::string(std::uint64_t offset, std::size_t size)>;

// What a RejectReporter needs.
connectors::SourceOptions reporting_options(const RunOptions& options);

// Reads a file of CSV or JSON as a run does, but a piece at a time, and from any place that it has given.
// It borrows the schema and the terms, and holds no terms between calls. Failures throw model::DataError.
class FilePieces {
 public:
  FilePieces(File file, const model::Schema& schema, const RunOptions& options, model::TermTable& terms);

  // Parses the piece at `place` into `chunk`, and moves the place on. Returns the rows of the good events.
  std::vector<std::size_t> next(FilePlace& place, const ReadBytes& read, connectors::Chunk& chunk);

 private:
  // Text that has been fetched, and is in no piece yet.
  struct Rest {
    std::uint64_t offset = 0;
    std::string text;
    bool has_ended = false;
  };

  void begin(FilePlace& place, const ReadBytes& read);
  [[nodiscard]] bool extend(Rest& rest, const ReadBytes& read) const;
  [[nodiscard]] bool cut(Rest& rest, const ReadBytes& read, connectors::Chunk& chunk) const;
  void parse(connectors::Chunk& chunk, const ReadBytes& read);
  [[nodiscard]] bool is_open(std::size_t question) const;
  void search(std::size_t question, const ReadBytes& read);
  std::vector<std::size_t> sift(connectors::Chunk& chunk, FilePlace& place);
  void finish();

  File file_;
  const model::Schema& schema_;
  model::TermTable& terms_;
  connectors::SourceOptions options_;
  connectors::RejectReporter reporter_;
  connectors::Conventions conventions_;
  std::optional<connectors::Layout> layout_;
  std::uint64_t body_ = 0;     // the offset of the first record
  std::vector<bool> present_;  // for each input, whether a record may have had it
  Rest rest_;
};

}  // namespace semcep::engine::shard
