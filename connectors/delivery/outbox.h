// The outlet of a destination without transactions. Matches wait in a bounded queue until a thread has had
// them confirmed, and each new connection starts with the first that was not.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>

#include "connectors/delivery/outlet.h"
#include "connectors/network/connection.h"

namespace semcep::connectors {

class Outbox final : public Outlet {
 public:
  struct Parcel {
    std::string json;
    std::string id;
    std::string event;
  };

  // `attempt` is as Connection has it.
  Outbox(const Url& url, const OutletOptions& options, std::function<void(Outbox&)> attempt);
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;
  ~Outbox() override;

  void send(const Delivery& delivery) override;
  void flush() override { connection_.check(); }
  void confirm() override;

  // The rest is for the attempts.
  [[nodiscard]] Connection& connection() { return connection_; }
  // The next that this attempt has not had, which is valid until it is settled. If there is none, the
  // connection is nudged when one comes.
  const Parcel* next();
  // The destination has confirmed so many more.
  void settle(std::size_t count);

 private:
  void wait_until(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_done);

  const std::atomic<bool>* stop_;
  std::mutex mutex_;
  std::condition_variable settled_;
  std::deque<Parcel> parcels_;
  std::size_t bytes_ = 0;
  std::size_t handed_out_ = 0;
  bool wants_nudge_ = false;
  Connection connection_;
};

// Each throws model::UsageError for a wrong URL.
std::unique_ptr<Outlet> open_mqtt_outlet(const Url& url, const OutletOptions& options);
std::unique_ptr<Outlet> open_webhook(const Url& url, const OutletOptions& options);
std::unique_ptr<Outlet> open_web_socket_outlet(const Url& url, const OutletOptions& options);
std::unique_ptr<Outlet> open_tcp_outlet(const Url& url, const OutletOptions& options);

}  // namespace semcep::connectors
