// The transport of a source that pushes its messages: a thread receives them into a journal.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "connectors/live/journal.h"
#include "connectors/network/connection.h"

namespace semcep::connectors {

class Inbox final : public Transport {
 public:
  enum class Unit : std::uint8_t { kMessage, kLine };

  // `attempt` is as Connection has it.
  Inbox(const Url& url, const TransportOptions& options, std::function<void(Inbox&)> attempt,
        Unit unit = Unit::kMessage);

  [[nodiscard]] bool gives_lines() const override { return unit_ == Unit::kLine; }
  void take(std::size_t partition, std::size_t most, std::vector<Message>& messages) override;
  [[nodiscard]] bool is_caught_up(std::size_t partition) override;
  [[nodiscard]] bool has_ended() override { return reader_->has_ended(); }
  [[nodiscard]] std::string position() override { return reader_->position(); }
  void commit() override { reader_->commit(); }

  // The rest is for the attempts.
  [[nodiscard]] Connection& connection() { return connection_; }
  [[nodiscard]] Journal& journal() { return journal_; }
  void established();

  // Ask before each read, and so at least once a tick. It stores what was added, and is false if the journal
  // is still full a tick later.
  bool may_read();
  // An empty message is passed over.
  void add(Message message);
  // Goes into the journal with what has been added.
  void set_mark(std::string_view mark) { mark_ = mark; }
  [[nodiscard]] const std::string& mark() const { return mark_; }
  // False if nothing was added.
  bool store();

 private:
  using Clock = Connection::Clock;

  struct Added {
    std::string payload;
    std::string topic;
    std::string key;
    bool is_too_long;
  };

  void attempt();

  Unit unit_;
  std::function<void(Inbox&)> attempt_;
  Journal journal_;
  std::unique_ptr<Transport> reader_;

  std::string mark_;
  std::vector<Added> added_;

  bool is_established_ = false;
  Clock::time_point looked_at_;
  Clock::time_point steady_since_;
  std::atomic<Clock::time_point> trusted_until_{};

  Connection connection_;
};

// Each throws model::UsageError for a wrong URL.
std::unique_ptr<Transport> open_mqtt_source(const Url& url, const TransportOptions& options);
std::unique_ptr<Transport> open_event_stream_source(const Url& url, const TransportOptions& options);
std::unique_ptr<Transport> open_web_socket_source(const Url& url, const TransportOptions& options);
std::unique_ptr<Transport> open_tcp_source(const Url& url, const TransportOptions& options);

}  // namespace semcep::connectors
