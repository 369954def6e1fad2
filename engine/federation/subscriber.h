#pragma once

#include "connectors/live/transport.h"
#include "connectors/network/connection.h"
#include "engine/federation/mailbox.h"
#include "engine/federation/node_url.h"
#include "engine/run.h"

namespace semcep::engine::federation {

// The thread of a link. It subscribes with the most that the other node takes, and fills the mailbox.
class Subscriber {
 public:
  struct Plan {
    NodeUrl url;
    model::Schema schema;
    std::optional<Push> statements;  // that it runs itself when it gets the raw stream
    RunOptions host;                 // for those
  };

  // It borrows `mailbox`, and waits for its first offers.
  Subscriber(Plan plan, Mailbox& mailbox, const connectors::TransportOptions& options);
  Subscriber(const Subscriber&) = delete;
  Subscriber& operator=(const Subscriber&) = delete;
  ~Subscriber() { is_stopping_ = true; }

  // The mailbox has more room, or new offers.
  void nudge() const { connection_.nudge(); }
  // Throws what has ended it, if anything has.
  void check() const { connection_.check(); }

 private:
  class Exchange;

  void attempt();
  // Returns when the mailbox has new offers or a gap has been skipped, and with the reason if the node
  // declines.
  std::optional<std::string> subscribe(const Mailbox::Order& order, const Push* push);
  std::optional<std::string> heed_refusal(long status, const std::string& body, bool has_pushed);
  void skip_gap(const std::string& reason);

  Plan plan_;
  Mailbox& mailbox_;
  std::function<void()> wake_;
  std::atomic<bool> is_stopping_ = false;
  std::string declined_;            // why, at the attempt under way
  std::string told_;                // the last note of that
  std::optional<LogPosition> gap_;  // the last that was skipped
  connectors::Connection connection_;
};

}  // namespace semcep::engine::federation
