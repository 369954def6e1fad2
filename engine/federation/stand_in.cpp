#include "engine/federation/stand_in.h"

namespace semcep::engine::federation {
namespace {

// Often, since saving sends nothing here, and it is not known how much of the stream the other node keeps.
constexpr SavingPace::Rate kRate{.bytes_for_each = 4};

}  // namespace

StandIn::StandIn(const Push& statements, const RunOptions& host, const Bookmark& bookmark)
    : program_(statements, PushLevel::kStatements, host, bookmark.state.bytes),
      known_until_(bookmark.next),
      state_size_(bookmark.state.bytes.size()) {}

bool StandIn::take(Frame& frame) {
  Portion portion =
      program_.run(decode_portion(frame.body, program_.schema(), program_.terms()).events, true);
  frame.notes = program_.take_notes();
  if (!pace_) pace_.emplace(kRate, frame.end.offset, state_size_);
  if (known_until_ && frame.end.offset < known_until_->offset) return false;
  if (frame.end == known_until_) {
    portion = {};
    frame.notes.clear();
  }
  frame.body = encode_portion(portion, program_.schema(), program_.terms());
  if (pace_->is_due(frame.end.offset)) {
    const SavedState& state = frame.state.emplace(SavedState{program_.save()});
    pace_->saved(frame.end.offset, state.bytes.size());
  }
  return true;
}

}  // namespace semcep::engine::federation
