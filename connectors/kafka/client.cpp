#include "connectors/kafka/client.h"

#include <array>
#include <utility>

#include <fmt/core.h>

#include "model/diagnostic.h"

namespace semcep::connectors {
namespace {

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// librdkafka reports a connection that breaks in the middle of a login as a failed login.
bool is_refused_login(std::string_view reason) {
  return !has(reason, "transport failure") && !has(reason, "Timed out") && !has(reason, "Disconnected") &&
         !has(reason, "destroyed");
}

}  // namespace

bool is_permanent(rd_kafka_resp_err_t error) {
  switch (error) {
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_INVALID_TRANSACTION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_INVALID_RECORD:
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
    case RD_KAFKA_RESP_ERR_UNSUPPORTED_VERSION:
    case RD_KAFKA_RESP_ERR_UNSUPPORTED_COMPRESSION_TYPE:
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED: return true;
    default: return false;
  }
}

Owned<rd_kafka_t> KafkaHealth::make_client(rd_kafka_type_t type, KafkaProperties defaults,
                                           const KafkaProperties& fixed) {
  defaults.insert({{"client.id", "semcep"},
                   {"reconnect.backoff.max.ms", "2000"},
                   {"socket.keepalive.enable", "true"},
                   {"socket.nagle.disable", "true"}});
  Owned<rd_kafka_conf_t> conf(rd_kafka_conf_new());
  std::array<char, 512> error{};
  const auto refuse = [&] {
    throw model::UsageError(settings_.shown + ": " + settings_.without_secrets(error.data()));
  };
  for (const KafkaProperties* properties : {&std::as_const(defaults), &settings_.properties, &fixed}) {
    for (const auto& [name, value] : *properties) {
      if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), error.data(), error.size()) !=
          RD_KAFKA_CONF_OK)
        refuse();
    }
  }
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int code, const char* reason, void* health) {
    static_cast<KafkaHealth*>(health)->take_error(static_cast<rd_kafka_resp_err_t>(code), reason);
  });
  // Of its log, only a jump over messages is not also an error.
  rd_kafka_conf_set_log_cb(
      conf.get(), [](const rd_kafka_t* client, int, const char* facility, const char* text) {
        if (client != nullptr && std::string_view(facility) == "OFFSET" && has(text, "offset reset"))
          static_cast<KafkaHealth*>(rd_kafka_opaque(client))
              ->tell(fmt::format("warning: messages may be missed: {}", text));
      });
  if (type == RD_KAFKA_PRODUCER) {
    rd_kafka_conf_set_dr_msg_cb(conf.get(), [](rd_kafka_t*, const rd_kafka_message_t* message, void* health) {
      static_cast<KafkaHealth*>(health)->take_delivery(*message);
    });
  }
  rd_kafka_conf_t* const given = conf.release();  // the client owns it, if there is one
  Owned<rd_kafka_t> client(rd_kafka_new(type, given, error.data(), error.size()));
  if (!client) {
    conf.reset(given);
    refuse();
  }
  return client;
}

void KafkaHealth::take_error(rd_kafka_resp_err_t error, std::string_view reason) {
  ++breaks_;
  if (error == RD_KAFKA_RESP_ERR__AUTHENTICATION && is_refused_login(reason)) {
    fail(std::string(reason), "check sasl.mechanism, sasl.username and sasl.password");
  } else if (error == RD_KAFKA_RESP_ERR__SSL && has(reason, "certificate verify failed")) {
    fail("the broker's certificate is not trusted, or is that of another host",
         "name its authority with ssl.ca.location=FILE");
  } else if (is_permanent(error)) {
    fail(std::string(reason));
  } else if (error != RD_KAFKA_RESP_ERR__FATAL) {  // the outlet makes a new producer then
    lose(std::string(reason));
  }
}

void KafkaHealth::take_delivery(const rd_kafka_message_t& message) {
  if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) return regain();
  if (is_permanent(message.err))
    return fail(
        fmt::format("a match of {} bytes was refused: {}", message.len, rd_kafka_err2str(message.err)));
  has_lost_delivery_ = true;
}

void KafkaHealth::tell(const std::string& text) const {
  if (notify_) notify_(settings_.shown + ": " + settings_.without_secrets(text));
}

void KafkaHealth::lose(const std::string& cause) {
  if (!has_failed_ && !is_lost_.exchange(true)) tell("warning: " + cause + "; trying again");
}

void KafkaHealth::regain() {
  if (is_lost_ && is_lost_.exchange(false)) tell("note: connected");
}

void KafkaHealth::fail(const std::string& cause, const std::string& hint) {
  std::call_once(failing_, [&] {
    failure_ = settings_.shown + ": " + settings_.without_secrets(cause);
    hint_ = hint;
    has_failed_ = true;
  });
  if (on_failure_) on_failure_();
}

void KafkaHealth::check() const {
  if (has_failed_) throw model::DataError(failure_, hint_);
}

}  // namespace semcep::connectors
