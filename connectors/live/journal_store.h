// Where a journal's records lie. `journal.h` has the format.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "connectors/live/journal.h"
#include "model/state.h"

namespace semcep::connectors {

// What the body of a record starts with.
struct RecordHead {
  std::uint64_t first = 1;
  std::uint64_t count = 0;
  model::Time arrival = 0;
  std::string mark;

  static RecordHead read(model::StateReader& body) {
    return {body.number(), body.number(), body.integer(), std::string(body.text())};
  }
  void write(model::StateWriter& body) const {
    body.number(first);
    body.number(count);
    body.integer(arrival);
    body.text(mark);
  }
  [[nodiscard]] std::uint64_t end() const { return first + count; }
};

// Any thread may use it, but only one at a time may append.
class JournalStore {
 public:
  using Body = std::shared_ptr<const std::string>;

  virtual ~JournalStore() = default;

  // Of the last record that an earlier process wrote.
  [[nodiscard]] virtual RecordHead recovered() const { return {}; }
  virtual void append(const RecordHead& head, std::string body) = 0;
  virtual void sync() {}

  // The number of the first message that can be read.
  [[nodiscard]] virtual std::uint64_t oldest() const = 0;
  // The record that holds this message, which is the next to be taken.
  virtual Body fetch(std::uint64_t number) = 0;
  // The bytes of the records after the one that was fetched last.
  [[nodiscard]] virtual std::size_t backlog() const = 0;

  // All before this message has been taken.
  virtual void taken(std::uint64_t /*number*/) {}
  // No run will resume before this message.
  virtual void forget(std::uint64_t /*number*/) {}
};

std::unique_ptr<JournalStore> open_journal_files(const JournalOptions& options);

}  // namespace semcep::connectors
