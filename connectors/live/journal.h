// A bounded queue of messages between their producers and a transport. With a folder it is a log, so that
// what its source cannot send again survives a kill.
//
// The folder holds segments, each named by the number of its first message, in 20 digits, and `.journal`.
// Messages are numbered from 1. A segment is the line `semcep journal 1`, and then a record for each append:
//
//   4 bytes   the size of the body, little-endian
//   8 bytes   the XXH3 of the body, little-endian
//   the body  in the numbers and texts of model/state.h: the number of the first message, how many there are,
//             their arrival and the mark; then the flags, the topic, the key and the payload of each
//
// The one flag, 1, is for a message that was too long.
//
// A segment is on disk before the next one is begun, so only the last can be torn. It is cut back to its
// whole records when the journal is opened. A position is the number of the next message, in decimal.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "connectors/live/transport.h"

namespace semcep::connectors {

struct JournalOptions {
  std::string folder;                               // made if it is absent; without one, it is all in memory
  std::size_t capacity = std::size_t{8} << 20;      // it is full once so many bytes wait to be taken
  std::size_t segment_size = std::size_t{8} << 20;  // in bytes; the append that passes it is the last
  std::function<void(const std::string&)> notify;   // hears of a torn tail
};

// Any thread may use it. A file that fails or is damaged throws model::DataError.
class Journal {
 public:
  explicit Journal(JournalOptions options = {});

  // Adds all of the messages or none, even if it is full. Their `number` and `arrival` are set here. On
  // return they survive a kill. `mark` is the producer's own note of where it stands after them.
  void append(std::span<const Message> messages, std::string_view mark = {});
  // False if it is still full after `longest`, or at a stop.
  bool wait_for_room(std::chrono::milliseconds longest, const std::stop_token& stop = {});
  // On return, all that has been appended survives a loss of power. Concurrent calls share the work.
  void sync();
  // Nothing more will be appended: a reader ends once it has taken all.
  void end();

  // That of the last append, also if an earlier process made it.
  [[nodiscard]] std::string mark() const;

  // A reader from `options.position`, or from the oldest message that is kept. It calls `options.wake` after
  // each append, and may outlive the journal. Take from one reader at a time.
  // In memory, a message is kept until it is taken. In a folder, it is kept until two later positions have
  // been committed, and `position` syncs.
  [[nodiscard]] std::unique_ptr<Transport> read(const TransportOptions& options);

 private:
  struct Shared;
  class Reader;
  std::shared_ptr<Shared> shared_;
};

}  // namespace semcep::connectors
