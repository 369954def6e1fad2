#include "engine/service/event_record.h"

#include <algorithm>
#include <utility>

#include "engine/inputs.h"
#include "model/state.h"

namespace semcep::engine::service {
namespace {

std::size_t size_of(const EventRecord::Piece& piece) {
  constexpr std::size_t kBookkeeping = 160;
  return piece.stream.size() + piece.events.capacity() + kBookkeeping;
}

class RecordedSource final : public connectors::EventSource {
 public:
  RecordedSource(const EventRecord::Excerpt& excerpt, const model::Schema& stream, model::Time first,
                 model::Time last, model::TermTable& terms)
      : rest_(excerpt.pieces), stream_(stream), first_(first), last_(last), terms_(terms) {}

  bool read(model::EventBatch& batch) override {
    constexpr std::size_t kRows = 4096;
    batch.columns.resize(stream_.attributes.size());
    batch.resize(0);
    if (has_ended_) return false;
    for (; !rest_.empty() && batch.size() < kRows; rest_ = rest_.subspan(1)) {
      const EventRecord::Piece& piece = *rest_.front();
      if (piece.stream != stream_.name || piece.last < first_) continue;
      const model::EventBatch events = model::StateReader(piece.events, &terms_).events(stream_);
      batch.append(events, std::ranges::lower_bound(events.times, first_) - events.times.begin(),
                   std::ranges::upper_bound(events.times, last_) - events.times.begin());
    }
    has_ended_ = batch.size() == 0;
    batch.clock = has_ended_ ? model::shifted(last_, 1) : batch.times.back();
    return true;
  }

  void mark(model::LiveTerms& /*live*/) override {}

 private:
  std::span<const std::shared_ptr<const EventRecord::Piece>> rest_;
  const model::Schema& stream_;
  model::Time first_;
  model::Time last_;
  model::TermTable& terms_;
  bool has_ended_ = false;
};

}  // namespace

void EventRecord::add(const Job& job, const Round& round) {
  for (std::size_t stream = 0; stream < round.batches.size(); ++stream) {
    const model::EventBatch& batch = round.batches[stream];
    const patterns::Stream& declared = job.program.streams[stream];
    if (batch.size() == 0 || !takes_input(declared)) continue;
    model::StateWriter writer(&job.terms);
    writer.events(batch, 0, declared.schema);
    auto piece = std::make_shared<Piece>(
        Piece{declared.schema.name, batch.times.front(), batch.times.back(), writer.take()});
    piece->events.shrink_to_fit();

    const std::lock_guard lock(mutex_);
    bytes_ += size_of(*pieces_.emplace_back(std::move(piece)));
    for (; bytes_ > capacity_; pieces_.pop_front()) {
      bytes_ -= size_of(*pieces_.front());
      forgotten_ = std::max(forgotten_, pieces_.front()->last);
    }
  }
}

void EventRecord::forget_after(model::Time clock) {
  const std::lock_guard lock(mutex_);
  std::erase_if(pieces_, [&](const std::shared_ptr<const Piece>& piece) { return piece->last > clock; });
  bytes_ = 0;
  for (const std::shared_ptr<const Piece>& piece : pieces_) bytes_ += size_of(*piece);
}

EventRecord::Excerpt EventRecord::until(model::Time last) const {
  const std::lock_guard lock(mutex_);
  Excerpt excerpt{.forgotten = forgotten_};
  std::ranges::copy_if(pieces_, std::back_inserter(excerpt.pieces),
                       [&](const std::shared_ptr<const Piece>& piece) { return piece->first <= last; });
  return excerpt;
}

std::unique_ptr<connectors::EventSource> replay_of(const EventRecord::Excerpt& excerpt,
                                                   const model::Schema& stream, model::Time first,
                                                   model::Time last, model::TermTable& terms) {
  return std::make_unique<RecordedSource>(excerpt, stream, first, last, terms);
}

}  // namespace semcep::engine::service
