#pragma once

#include <optional>
#include <string>

#include "engine/embed/message_reader.h"
#include "engine/embed/pushed_run.h"
#include "engine/embed/table_reader.h"

namespace semcep::engine {

// What an Engine does with the pushes to one stream. It borrows all that is passed by reference.
class Intake {
 public:
  // The message for a bad event, of which those before it have been taken.
  using Failure = std::optional<std::string>;

  // The events of a stream that has no inbox are checked and dropped.
  Intake(Job& job, std::size_t stream, model::Duration max_delay, PushedRun& run, Screen& screen);

  // Each detects what it can.
  [[nodiscard]] Failure push(const Table& table);
  [[nodiscard]] Failure push(std::string_view text);
  // These do not.
  void advance(model::Time time);
  // A stream with no TIMESTAMP can get no event from the past, so it keeps up with the one that was pushed
  // to. False if this is no such stream.
  bool follow(const Intake& other);

  [[nodiscard]] const patterns::Stream& stream() const { return stream_; }
  [[nodiscard]] model::Time newest() const { return newest_; }  // of its events and heartbeats

  void save(Checkpoint& checkpoint);
  void restore(const Checkpoint& checkpoint);

 private:
  [[nodiscard]] std::string part() const { return "pushed " + stream_.schema.name; }
  [[nodiscard]] bool takes_arrival_time() const { return !stream_.schema.time_attribute; }
  [[nodiscard]] model::Time reached() const;  // by its own events and heartbeats
  [[nodiscard]] Failure take_draft(const Screen::Describe& describe);
  void detect();

  const patterns::Stream& stream_;
  model::TermTable& terms_;
  model::Duration max_delay_;
  PushedRun& run_;
  Inbox* inbox_;
  Screen& screen_;
  TableReader tables_;
  MessageReader messages_;
  connectors::Precedent precedent_;
  Draft draft_;
  model::Time newest_ = model::kDawn;
};

}  // namespace semcep::engine
