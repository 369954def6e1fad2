#include "connectors/transports/inbox.h"

#include "connectors/limits.h"

namespace semcep::connectors {
namespace {

using namespace std::chrono_literals;

// An empty journal shows silence only while the socket is being watched: not just after a connection, a full
// journal or a pause of the process, when a backlog may be on its way.
constexpr auto kSettling = 250ms;
constexpr auto kLongestGap = 500ms;

}  // namespace

Inbox::Inbox(const Url& url, const TransportOptions& options, std::function<void(Inbox&)> attempt, Unit unit)
    : unit_(unit),
      attempt_(std::move(attempt)),
      journal_({.folder = options.folder, .notify = options.notify}),
      reader_(journal_.read(options)),
      mark_(journal_.mark()),
      connection_({url.shown, options.notify, [this] { this->attempt(); }, options.wake}) {
  connection_.start();
}

void Inbox::take(std::size_t partition, std::size_t most, std::vector<Message>& messages) {
  reader_->take(partition, most, messages);
  if (messages.empty()) connection_.check();
}

bool Inbox::is_caught_up(std::size_t partition) {
  return Clock::now() < trusted_until_.load() && reader_->is_caught_up(partition);
}

void Inbox::attempt() {
  try {
    attempt_(*this);
  } catch (const Broken&) {
    is_established_ = false;
    trusted_until_ = Clock::time_point();
    store();
    throw;
  }
  store();
  journal_.end();
}

void Inbox::established() {
  if (std::exchange(is_established_, true)) return;
  looked_at_ = {};
  connection_.established();
}

bool Inbox::may_read() {
  store();
  if (!journal_.wait_for_room(0ms)) {
    looked_at_ = {};
    trusted_until_ = Clock::time_point();
    connection_.woke();
    return journal_.wait_for_room(Connection::kTick, connection_.stop());
  }
  const auto now = Clock::now();
  if (now - std::exchange(looked_at_, now) > kLongestGap) steady_since_ = now;
  if (is_established_ && now - steady_since_ >= kSettling) trusted_until_ = now + kLongestGap;
  return true;
}

void Inbox::add(Message message) {
  const bool is_too_long = message.is_too_long || message.payload.size() > kLongestRecord;
  if (message.payload.empty() && !is_too_long) return;
  if (is_too_long) message.payload = message.payload.substr(0, Message::kShownIfTooLong);
  added_.push_back(
      {std::string(message.payload), std::string(message.topic), std::string(message.key), is_too_long});
}

bool Inbox::store() {
  if (added_.empty()) return false;
  std::vector<Message> messages;
  messages.reserve(added_.size());
  for (const Added& each : added_)
    messages.push_back(
        {.payload = each.payload, .topic = each.topic, .key = each.key, .is_too_long = each.is_too_long});
  journal_.append(messages, mark_);
  added_.clear();
  connection_.progressed();
  return true;
}

}  // namespace semcep::connectors
