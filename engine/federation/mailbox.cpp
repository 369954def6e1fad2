#include "engine/federation/mailbox.h"

#include <utility>

namespace semcep::engine::federation {
namespace {

constexpr std::size_t kCapacity = std::size_t{8} << 20;

std::size_t size_of(const Frame& frame) {
  return sizeof frame + frame.body.size() + (frame.state ? frame.state->bytes.size() : 0);
}

}  // namespace

Mailbox::Mailbox(Bookmark bookmark, bool has_statements)
    : has_statements_(has_statements), taken_(std::move(bookmark)) {
  if (!has_statements) taken_ = {taken_.next};
  if (has_statements && !taken_.state_at) taken_.state_at = taken_.next;
}

void Mailbox::move(Bookmark& bookmark, const Frame& frame) const {
  bookmark.next = frame.end;
  if (frame.state) bookmark.state = *frame.state;
  if (has_statements_ && (frame.state || !bookmark.state_at)) bookmark.state_at = frame.end;
}

void Mailbox::offer(std::vector<Push> offers) {
  const std::lock_guard lock(mutex_);
  if (order_.edition > 0 && offers == order_.offers) return;
  order_ = {order_.edition + 1, std::move(offers), taken_};
  frames_.clear();
  bytes_ = 0;
  is_at_end_ = has_skipped_ = false;
}

std::optional<Frame> Mailbox::take() {
  const std::lock_guard lock(mutex_);
  if (frames_.empty()) return std::nullopt;
  bytes_ -= size_of(frames_.front());
  Frame frame = std::move(frames_.front());
  frames_.pop_front();
  move(taken_, frame);
  return frame;
}

bool Mailbox::is_caught_up() const {
  const std::lock_guard lock(mutex_);
  return is_at_end_ && frames_.empty();
}

Mailbox::Order Mailbox::order() const {
  const std::lock_guard lock(mutex_);
  return order_;
}

bool Mailbox::is_current(std::uint64_t edition) const {
  const std::lock_guard lock(mutex_);
  return edition == order_.edition;
}

bool Mailbox::has_room() const {
  const std::lock_guard lock(mutex_);
  return bytes_ < kCapacity;
}

void Mailbox::put(Frame frame, std::uint64_t edition) {
  const std::lock_guard lock(mutex_);
  if (edition != order_.edition) return;
  // The first portion after a gap is where the state goes on from.
  if (std::exchange(has_skipped_, false) && !frame.state) frame.state = order_.bookmark.state;
  move(order_.bookmark, frame);
  is_at_end_ = frame.is_at_end;
  bytes_ += size_of(frames_.emplace_back(std::move(frame)));
}

void Mailbox::lose_connection() {
  const std::lock_guard lock(mutex_);
  is_at_end_ = false;
}

bool Mailbox::skip_gap() {
  const std::lock_guard lock(mutex_);
  Bookmark& bookmark = order_.bookmark;
  if (!has_statements_ || bookmark.state_at == bookmark.next) bookmark.next.reset();
  if (has_statements_) bookmark.state_at = bookmark.next;
  has_skipped_ = has_statements_;
  return !bookmark.next;
}

}  // namespace semcep::engine::federation
