#include "engine/federation/subscriber.h"

#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include "connectors/network/transfer.h"
#include "engine/federation/stand_in.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::engine::federation {
namespace {

using namespace std::chrono_literals;
using connectors::Broken;
using connectors::Refused;
using Clock = connectors::Connection::Clock;

constexpr std::size_t kLongestError = std::size_t{64} << 10;
constexpr std::size_t kLongestShown = 1000;

// Of an error of the service. Empty if a proxy has answered.
std::string member_of(const std::string& body, std::string_view name) {
  boost::json::error_code error;
  const boost::json::value json = boost::json::parse(body, error);
  const boost::json::value* member = json.is_object() ? json.get_object().if_contains(name) : nullptr;
  return member != nullptr && member->is_string() ? model::printable(member->get_string(), kLongestShown)
                                                  : "";
}

}  // namespace

// One request, and its reply as it comes.
class Subscriber::Exchange {
 public:
  Exchange(Subscriber& owner, const Mailbox::Order& order, const Push* push)
      : owner_(owner),
        order_(order),
        stands_in_(push == nullptr && owner.plan_.statements),
        http_(owner.plan_.url.peer, owner.connection_) {
    Request request{owner.plan_.schema, order.bookmark, owner.plan_.url.starts_at_end};
    if (push != nullptr) request.push = *push;
    if (stands_in_) request.bookmark.state = {};
    request_ = encode(request);
    http_.post({fmt::format("Content-Type: {}", kMediaType)}, request_, 0s,
               std::bind_front(&Exchange::receive, this));
  }

  // False once the reply is complete, or is no longer wanted.
  bool advance() {
    while (!owner_.mailbox_.has_room()) {
      owner_.connection_.wait({});
      heard_at_ = Clock::now();
    }
    const bool is_complete = http_.advance();
    // Before it answers, the other node may have knowledge to load.
    const std::chrono::seconds patience = 2 * owner_.plan_.url.peer.keep_alive;
    if (is_open_ && Clock::now() - heard_at_ > patience)
      throw Broken(fmt::format("nothing came for {}s", patience.count()));
    return !is_complete && !declined && owner_.mailbox_.is_current(order_.edition);
  }

  [[nodiscard]] long status() const { return http_.status(); }

  std::string pending;  // the start of a frame, or an error
  std::optional<std::string> declined;

 private:
  void receive(std::string_view bytes) {
    if (status() != 200) {
      if (pending.size() < kLongestError) pending += bytes;
      return;
    }
    if (!std::exchange(is_open_, true)) open();
    pending += bytes;
    std::string_view rest = pending;
    while (std::optional<Frame> frame = take_frame(rest)) take(*frame);
    pending.erase(0, pending.size() - rest.size());
    heard_at_ = Clock::now();
  }

  void open() {
    if (http_.content_type() != kMediaType)
      throw Refused("this is no semcep: it sent '" + model::printable(http_.content_type()) + "'");
    owner_.connection_.established();
    if (owner_.declined_ != owner_.told_)
      owner_.connection_.note(owner_.declined_.empty() ? "note: the node takes what is pushed again"
                                                       : owner_.declined_);
    owner_.told_ = owner_.declined_;
    if (stands_in_) stand_in_.emplace(*owner_.plan_.statements, owner_.plan_.host, order_.bookmark);
  }

  void take(Frame& frame) {
    if (frame.kind == Frame::Kind::kDeclined) declined = model::printable(frame.body, kLongestShown);
    if (frame.kind != Frame::Kind::kPortion || (stand_in_ && !stand_in_->take(frame))) return;
    for (const std::string& note : frame.notes)
      owner_.connection_.note(model::printable(note, kLongestShown));
    if (frame.end != order_.bookmark.next) owner_.connection_.progressed();
    owner_.mailbox_.put(std::move(frame), order_.edition);
    if (owner_.wake_) owner_.wake_();
  }

  Subscriber& owner_;
  const Mailbox::Order& order_;
  bool stands_in_;
  std::optional<StandIn> stand_in_;
  std::string request_;
  connectors::HttpClient http_;
  bool is_open_ = false;
  Clock::time_point heard_at_;
};

Subscriber::Subscriber(Plan plan, Mailbox& mailbox, const connectors::TransportOptions& options)
    : plan_(std::move(plan)),
      mailbox_(mailbox),
      wake_(options.wake),
      connection_({plan_.url.shown, options.notify, [this] { attempt(); }, options.wake}) {
  plan_.host.stop = &is_stopping_;
  connection_.start();
}

void Subscriber::attempt() {
  while (mailbox_.is_current(0)) connection_.wait({});
  for (std::size_t declines = 0, edition = 0;;) {
    const Mailbox::Order order = mailbox_.order();
    if (std::exchange(edition, order.edition) != order.edition) declines = 0;
    if (declines == 0) declined_.clear();
    // Another node takes no state but its own.
    const SavedState& state = order.bookmark.state;
    if (declines < order.offers.size() && !state.bytes.empty() && state.seal.empty()) {
      declines = order.offers.size();
      declined_ =
          told_.empty() ? "note: the statements have their state here, so the raw stream is read" : told_;
    }
    try {
      const std::optional<std::string> reason =
          subscribe(order, declines < order.offers.size() ? &order.offers[declines] : nullptr);
      if (!reason) continue;
      declined_ = fmt::format("note: the node declines what is pushed ({}), so {}", *reason,
                              ++declines < order.offers.size() ? "the conditions on knowledge are left out"
                                                               : "the raw stream is read");
    } catch (const Broken&) {
      mailbox_.lose_connection();
      throw;
    }
  }
}

std::optional<std::string> Subscriber::subscribe(const Mailbox::Order& order, const Push* push) {
  Exchange exchange(*this, order, push);
  while (exchange.advance()) {
  }
  if (!mailbox_.is_current(order.edition)) return std::nullopt;
  if (exchange.declined && push != nullptr) return exchange.declined;
  if (exchange.status() == 200) throw Broken("the node ended the stream");
  return heed_refusal(exchange.status(), exchange.pending, push != nullptr);
}

// Where the oldest events lead up to the same gap again, the log is damaged there.
void Subscriber::skip_gap(const std::string& reason) {
  const std::optional<LogPosition> next = mailbox_.order().bookmark.next;
  if (!next && plan_.url.starts_at_end) throw Broken(reason);
  plan_.url.starts_at_end = mailbox_.skip_gap() && (!next || std::exchange(gap_, next) == next);
  connection_.note(fmt::format("warning: {}; going on with {}", reason,
                               plan_.url.starts_at_end ? "new events" : "those that it has"));
}

std::optional<std::string> Subscriber::heed_refusal(long status, const std::string& body, bool has_pushed) {
  const std::string reason = member_of(body, "reason");
  if (has_pushed && (status == 409 || status == 413))
    return reason.empty() ? fmt::format("status {}", status) : reason;
  if (status == 410 && !reason.empty()) {
    if (!plan_.url.skips_gaps)
      throw Refused(reason, "the URL's option skip-gaps goes on with the events that it has");
    skip_gap(reason);
    return std::nullopt;
  }
  if ((status == 400 || status == 404 || status == 422) && !reason.empty())
    throw Refused(reason, member_of(body, "hint"));
  connectors::fail_by_status(status, {}, reason.empty() ? "" : ": " + reason);
}

}  // namespace semcep::engine::federation
