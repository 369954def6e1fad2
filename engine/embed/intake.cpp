#include "engine/embed/intake.h"

#include <algorithm>

#include "connectors/live/saved_feeds.h"
#include "connectors/wall_clock.h"
#include "model/state.h"

namespace semcep::engine {
namespace {

// A slice stays in the processor's cache from its conversion to its detection.
constexpr std::size_t kRowsOfSlice = 4096;

}  // namespace

Intake::Intake(Job& job, std::size_t stream, model::Duration max_delay, PushedRun& run, Screen& screen)
    : stream_(job.program.streams[stream]),
      terms_(job.terms),
      max_delay_(max_delay),
      run_(run),
      inbox_(run.inbox(stream)),
      screen_(screen),
      tables_(stream_.schema, job.terms),
      messages_(stream_, job.terms),
      precedent_(stream_.schema) {}

Intake::Failure Intake::push(const Table& table) {
  const bool is_in_order = table.rows() > kRowsOfSlice && tables_.is_in_time_order(table);
  Failure failure;
  for (std::size_t first = 0; first < table.rows() && !failure; first += kRowsOfSlice) {
    if (first > 0 && is_in_order) detect();
    tables_.read(table, first, std::min(kRowsOfSlice, table.rows() - first), draft_);
    failure = take_draft([this, first](std::size_t row) {
      return model::Reject{.source = stream_.schema.name,
                           .line = first + row + 1,
                           .record = draft_.spell(row, stream_.schema, terms_)};
    });
  }
  detect();
  return failure;
}

Intake::Failure Intake::push(std::string_view text) {
  const MessageReader::Rest rest = messages_.read({.payload = text}, precedent_, draft_);
  Failure failure = take_draft([&](std::size_t row) {
    return model::Reject{.source = stream_.schema.name,
                         .line = messages_.lines_before(row, text) + 1,
                         .record = messages_.record_of(row)};
  });
  if (!failure) newest_ = std::max(newest_, rest.heartbeat);
  detect();
  return failure;
}

Intake::Failure Intake::take_draft(const Screen::Describe& describe) {
  const model::Time earliest = inbox_ != nullptr ? inbox_->clock() : model::kDawn;
  if (takes_arrival_time())
    std::ranges::fill(draft_.events.times, std::max({connectors::wall_clock(), newest_, earliest}));
  Failure failure = screen_.sift(draft_, earliest, describe);
  newest_ = std::max(newest_, newest_of(draft_.events));
  if (inbox_ != nullptr) inbox_->add(draft_.events);
  return failure;
}

void Intake::advance(model::Time time) {
  if (inbox_ == nullptr) return;
  time = std::max(time, inbox_->clock());
  inbox_->release(time, time);
}

// An arrival cannot be late, so it need not wait for others; the next one gets a later time.
model::Time Intake::reached() const {
  if (newest_ == model::kDawn) return newest_;
  return model::shifted(newest_, takes_arrival_time() ? 1 : -max_delay_);
}

bool Intake::follow(const Intake& other) {
  if (&other == this || !takes_arrival_time() || inbox_ == nullptr || other.inbox_ == nullptr) return false;
  const model::Time time = other.reached();
  if (time == model::kDawn) return false;
  // Just past it, or the other's newest events would wait for any of equal time.
  advance(other.takes_arrival_time() ? time : std::min(model::shifted(time, 1), connectors::wall_clock()));
  return true;
}

void Intake::detect() {
  advance(reached());
  run_.detect();
}

void Intake::save(Checkpoint& checkpoint) {
  model::StateWriter out(&terms_);
  out.integer(newest_);
  out.integer(inbox_ != nullptr ? inbox_->clock() : model::kDawn);
  connectors::save_precedent(precedent_, stream_.schema, out);
  out.events(inbox_ != nullptr ? inbox_->held()[0] : model::EventBatch(), 0, stream_.schema);
  connectors::save_conventions(tables_.conventions(), stream_.schema, out);
  checkpoint.parts[part()] = out.take();
}

void Intake::restore(const Checkpoint& checkpoint) {
  model::StateReader in(checkpoint.part(part()), &terms_);
  if (in.at_end()) return;
  newest_ = in.integer();
  const model::Time clock = in.integer();
  connectors::restore_precedent(precedent_, stream_.schema, in);
  model::EventBatch held = in.events(stream_.schema);
  if (!in.at_end()) connectors::restore_conventions(tables_.conventions(), stream_.schema, in);
  if (inbox_ != nullptr) inbox_->add(held);
  advance(clock);
}

}  // namespace semcep::engine
