#include "engine/service/feed.h"

#include "connectors/network/digest.h"
#include "engine/service/refusal.h"
#include "model/byte_reader.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::engine::service {
namespace {

using federation::Frame;
using federation::PushLevel;
using Kind = Refusal::Kind;

constexpr std::chrono::milliseconds kLongestSilence(1000);
constexpr std::chrono::milliseconds kLongestHold(100);
constexpr std::size_t kBytesAtOnce = std::size_t{64} << 10;
constexpr std::size_t kMostBytesOfTerms = std::size_t{16} << 20;
constexpr std::size_t kBytesForEachOfState = 100;
// So that the events since the last state are still there for a reader that has been away.
constexpr std::size_t kStatesInLog = 4;

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

}  // namespace

Feed::Feed(const StreamLog& log, federation::Request request, Host host)
    : log_(log), host_(std::move(host)), schema_(std::move(request.schema)) {
  const std::optional<StreamLog::Extent> extent = log.extent();
  if (!extent) throw Refusal(Kind::kStopping, "the program of '" + log.schema().name + "' is not running");
  secret_ = extent->secret;
  projection_.emplace(log.schema(), schema_);

  const federation::Bookmark& bookmark = request.bookmark;
  const LogPosition next = bookmark.next.value_or(request.starts_at_end ? extent->end : extent->oldest);
  cursor_.emplace(log, bookmark.state_at.value_or(next));
  if (!cursor_->is_in_log() || (bookmark.state_at && !StreamLog::Cursor(log, next).is_in_log())) {
    if (!bookmark.next && log.extent().value_or(*extent).oldest != extent->oldest)
      throw Refusal(Kind::kFull, "the oldest events have just been deleted");
    throw Refusal(Kind::kGone,
                  "the node no longer has the events of '" + log.schema().name + "' that come next",
                  "it keeps as many as --retain allows");
  }
  if (request.push) start_program(*request.push, bookmark.state);
  if (program_) known_until_ = next.offset;
  terms_ = std::make_unique<model::TermTable>();
  queue({Frame::Kind::kPortion, federation::encode_portion({}, schema_, *terms_),
         program_ ? next : cursor_->position(), next == extent->end});
}

void Feed::start_program(const federation::Push& push, const federation::SavedState& state) {
  if (host_.accepts == PushLevel::kNone) throw Refusal(Kind::kConflict, "it runs nothing for others");
  if (!host_.room) throw Refusal(Kind::kConflict, "it has no room for more");
  if (push.text.size() > federation::kLongestPushedText) throw Refusal(Kind::kConflict, "it is over 1 MiB");
  if (!state.bytes.empty() && !connectors::has_seal(state.bytes, secret_, state.seal))
    throw Refusal(Kind::kConflict, "the state of the statements is not this node's");
  try {
    program_.emplace(push, host_.accepts, host_.options, state.bytes);
  } catch (const model::Stopped&) {
    throw Refusal(Kind::kStopping, "the service is stopping");
  } catch (const model::Error& failure) {
    const std::string reason = first_line(failure.what());
    const bool lacks_file =
        reason.find("offers no file") != std::string::npos && reason.find("'sha256:") != std::string::npos;
    throw Refusal(Kind::kConflict, lacks_file ? "it does not have the same knowledge" : reason);
  }
  schema_ = program_->schema();
  projection_.emplace(log_.schema(), schema_);
  const federation::SavingPace::Rate rate{kBytesForEachOfState, log_.capacity() / kStatesInLog};
  if (push.reported > 0) pace_.emplace(rate, cursor_->position().offset, state.bytes.size());
}

void Feed::queue(const Frame& frame) {
  queued_ += encode(frame);
  latest_.reset();
}

bool Feed::take_record() {
  if (terms_->memory() > kMostBytesOfTerms) terms_ = std::make_unique<model::TermTable>();
  const bool is_first_new = cursor_->position().offset == known_until_;
  std::optional<model::EventBatch> events = cursor_->read(program_ ? program_->terms() : *terms_);
  if (!events) return false;
  Frame frame{.kind = Frame::Kind::kPortion, .end = cursor_->position(), .is_at_end = !cursor_->await({})};
  if (program_) {
    if (is_first_new) program_->want_next_event();
    take_pushed(projection_->of(std::move(*events)), frame);
  } else {
    frame.body = federation::encode_portion({projection_->of(std::move(*events))}, schema_, *terms_);
    queue(frame);
  }
  return true;
}

void Feed::take_pushed(const model::EventBatch& events, Frame& frame) {
  const federation::Portion portion = program_->run(events, false);
  frame.notes = program_->take_notes();
  if (frame.end.offset <= known_until_) return;
  frame.body = federation::encode_portion(portion, schema_, program_->terms());
  if (pace_ && pace_->is_due(frame.end.offset)) {
    federation::SavedState& state = frame.state.emplace(federation::SavedState{program_->save()});
    state.seal = connectors::seal_of(state.bytes, secret_);
    pace_->saved(frame.end.offset, state.bytes.size());
  }
  if (portion.events.size() == 0 && portion.rows.empty() && !frame.state && frame.notes.empty()) {
    latest_ = std::move(frame);
  } else {
    queue(frame);
  }
}

void Feed::send(const std::function<bool(std::string_view)>& write) {
  for (bool goes_on = true; goes_on;) {
    try {
      goes_on =
          cursor_->await(queued_.empty() ? kLongestSilence : std::chrono::milliseconds()) || log_.extent();
      const Clock::time_point until = Clock::now() + kLongestHold;
      while (goes_on && queued_.size() < kBytesAtOnce && Clock::now() < until && cursor_->await({}))
        goes_on = take_record();
    } catch (const model::Stopped&) {
      goes_on = false;
    } catch (const model::Error& failure) {
      queue({Frame::Kind::kDeclined, first_line(failure.what())});
      goes_on = false;
    }
    if (latest_) queue(*latest_);
    if (queued_.empty()) queue({});
    goes_on &= write(std::exchange(queued_, {}));
  }
}

}  // namespace semcep::engine::service
