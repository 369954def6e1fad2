#pragma once

#include <functional>
#include <memory>

#include "engine/federation/pushed_program.h"
#include "engine/federation/saving_pace.h"
#include "engine/service/projection.h"
#include "engine/service/stream_log.h"

namespace semcep::engine::service {

// One subscription of another node to a published stream: a cursor in its log, and what has been pushed.
// Nothing of it outlasts the connection. Use it on one thread.
class Feed {
 public:
  struct Host {
    federation::PushLevel accepts = federation::PushLevel::kStatements;
    RunOptions options;          // for a pushed program
    std::shared_ptr<void> room;  // that it takes up; null if there is none
  };

  // It borrows the log. Throws Refusal; kConflict declines what is pushed.
  Feed(const StreamLog& log, federation::Request request, Host host);

  // Until the log is closed, or `write` returns false.
  void send(const std::function<bool(std::string_view)>& write);

 private:
  using Clock = std::chrono::steady_clock;

  void start_program(const federation::Push& push, const federation::SavedState& state);
  // False if the log does not go on.
  bool take_record();
  void take_pushed(const model::EventBatch& events, federation::Frame& frame);
  void queue(const federation::Frame& frame);

  const StreamLog& log_;
  Host host_;
  std::string secret_;
  model::Schema schema_;
  std::optional<StreamLog::Cursor> cursor_;
  std::uint64_t known_until_ = 0;  // the reader has had the rows before this offset
  std::optional<Projection> projection_;
  std::unique_ptr<model::TermTable> terms_;  // without a program
  std::optional<federation::PushedProgram> program_;
  std::optional<federation::SavingPace> pace_;

  std::string queued_;
  std::optional<federation::Frame> latest_;  // it has only a clock, and so gives way to the next
};

}  // namespace semcep::engine::service
