// The recent past of a published stream, in the order in which its program has taken it. It is part of that
// program's checkpoints: readers see a record only once a checkpoint has it, so no restart takes one back.
//
// The folder holds segments, each named by the position of its first record: its offset in 20 digits, `-`,
// its hash in 16 hexadecimal ones, and `.log`. A segment is the line `semcep stream 1`, and then records. An
// offset counts the bytes of all records before it. Numbers of a fixed size are little-endian.
//
//   4 bytes   the size of the body
//   8 bytes   the hash of the position before it
//   8 bytes   that of the position after it: the XXH3 of the body, with the former as the seed
//   the body  as model/state.h writes them: the clock, the number of the first event, and the events
#pragma once

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>

#include "connectors/descriptor.h"
#include "engine/federation/wire.h"

namespace semcep::engine::service {

using federation::LogPosition;

// One thread writes, and any may read. A file that fails throws model::DataError.
class StreamLog {
 public:
  // It keeps about `capacity` bytes. No file is touched before `resume`.
  StreamLog(std::filesystem::path folder, model::Schema schema, std::size_t capacity)
      : folder_(std::move(folder)), schema_(std::move(schema)), capacity_(capacity) {}

  // Cuts it back to what `save` gave. If that is empty, it begins as a new log.
  void resume(std::string_view saved);
  void append(const model::EventBatch& events, model::Time clock, const model::TermTable& terms);
  // All that was appended is on disk when it returns.
  [[nodiscard]] std::string save();
  // What `save` last gave is in a checkpoint.
  void commit();
  // Its writer has failed. Readers get what is left, and no more until the next `commit`.
  void suspend();
  // The same, for good.
  void close();

  struct Extent {
    LogPosition oldest;
    LogPosition end;
    std::string secret;  // random, and as old as the log
  };
  // None unless it has been resumed and committed, and is neither suspended nor closed.
  [[nodiscard]] std::optional<Extent> extent() const;
  [[nodiscard]] const model::Schema& schema() const { return schema_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  // Reads on from a position. It borrows the log.
  class Cursor {
   public:
    Cursor(const StreamLog& log, LogPosition position) : log_(log), position_(position) {}

    [[nodiscard]] LogPosition position() const { return position_; }
    // False if the log does not go on from there: that part is deleted or damaged, or it is another log's.
    [[nodiscard]] bool is_in_log();
    // Waits no more than `longest`. True if there is a record to read.
    [[nodiscard]] bool await(std::chrono::milliseconds longest) const;
    // The next record's events and clock, and moves on. Their lines are their numbers. None unless it
    // `is_in_log`.
    std::optional<model::EventBatch> read(model::TermTable& terms);

   private:
    // Sets `after`.
    std::optional<std::string> body(LogPosition& after);

    const StreamLog& log_;
    LogPosition position_;
    std::optional<std::uint64_t> segment_;
    connectors::Descriptor file_;
  };

 private:
  [[nodiscard]] std::filesystem::path path_of(LogPosition first) const;
  [[nodiscard]] bool is_halted() const { return is_suspended_ || is_closed_; }
  void find_segments();
  void cut_back();
  void begin_segment();
  void write_record(const model::EventBatch& events, const model::TermTable* terms);
  void write(std::string_view bytes) const;
  void check(bool succeeded) const;

  const std::filesystem::path folder_;
  const model::Schema schema_;
  const std::size_t capacity_;

  // The writer's.
  connectors::Descriptor last_;
  LogPosition written_;
  LogPosition saved_;
  std::uint64_t events_ = 0;
  model::Time clock_ = model::kDawn;
  model::Time written_clock_ = model::kDawn;

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::map<std::uint64_t, std::uint64_t> segments_;  // the hash at each first offset
  std::optional<LogPosition> end_;
  std::string secret_;
  bool is_suspended_ = false;
  bool is_closed_ = false;
};

}  // namespace semcep::engine::service
