#include "connectors/delivery/outbox.h"

#include "model/byte_reader.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kCapacity = std::size_t{4} << 20;
constexpr std::chrono::seconds kGrace{3};

std::size_t cost(const Outbox::Parcel& parcel) {
  return sizeof parcel + parcel.json.size() + parcel.id.size() + parcel.event.size();
}

}  // namespace

Outbox::Outbox(const Url& url, const OutletOptions& options, std::function<void(Outbox&)> attempt)
    : stop_(options.stop),
      connection_({url.shown, options.notify,
                   [this, attempt = std::move(attempt)] {
                     handed_out_ = 0;
                     attempt(*this);
                   },
                   [this] { settled_.notify_all(); }}) {
  connection_.start();
}

Outbox::~Outbox() {
  const std::lock_guard lock(mutex_);
  if (!parcels_.empty())
    connection_.note(model::counted(parcels_.size(), "match was", "matches were") + " not confirmed");
}

void Outbox::send(const Delivery& delivery) {
  Parcel parcel{std::string(delivery.json), std::string(delivery.id), std::string(delivery.event)};
  std::unique_lock lock(mutex_);
  wait_until(lock, [this] { return bytes_ < kCapacity; });
  bytes_ += cost(parcels_.emplace_back(std::move(parcel)));
  if (std::exchange(wants_nudge_, false)) connection_.nudge();
}

void Outbox::confirm() {
  std::unique_lock lock(mutex_);
  wait_until(lock, [this] { return parcels_.empty(); });
}

void Outbox::wait_until(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_done) {
  auto deadline = Connection::Clock::time_point::max();
  for (connection_.check(); !is_done(); connection_.check()) {
    const auto now = Connection::Clock::now();
    if (now > deadline) throw model::Stopped();
    if (stop_ != nullptr && *stop_) deadline = std::min(deadline, now + kGrace);
    settled_.wait_for(lock, Connection::kTick);
  }
}

const Outbox::Parcel* Outbox::next() {
  const std::lock_guard lock(mutex_);
  wants_nudge_ = handed_out_ == parcels_.size();
  return wants_nudge_ ? nullptr : &parcels_[handed_out_++];
}

void Outbox::settle(std::size_t count) {
  if (count == 0) return;
  connection_.progressed();
  const std::lock_guard lock(mutex_);
  handed_out_ -= count;
  for (; count > 0; --count, parcels_.pop_front()) bytes_ -= cost(parcels_.front());
  settled_.notify_all();
}

}  // namespace semcep::connectors
