// HTTP for all endpoints of a Knowledge, on one thread that drives libcurl's multi interface.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <memory>
#include <string>

#include "kb/endpoint/address.h"

namespace semcep::kb::endpoint {

using Clock = std::chrono::steady_clock;

inline constexpr std::size_t kMaxReplyBytes = std::size_t{256} << 20;  // after decompression

// The requests to one endpoint. They start in order, as far as its connections allow.
struct Lane {
  const Address address;
  std::atomic<Clock::time_point> held_until{};  // by Retry-After
};

struct Response {
  enum class End : std::uint8_t {
    kComplete,
    kBroken,    // no connection, or one that was cut
    kRefused,   // for a reason that will not pass, such as a bad certificate
    kTimedOut,  // after connecting
    kTooLarge,
  };
  End end = End::kComplete;
  std::string error;  // unless complete
  long status = 0;
  std::string body;
  std::uint64_t bytes = 0;  // of the body as it travelled
  std::string server;
  std::string max_rows;   // X-SPARQL-MaxRows
  std::string sql_state;  // X-SQL-State
};

struct Request {
  std::shared_ptr<Lane> lane;
  std::string form;
  std::chrono::milliseconds timeout;
  Clock::time_point not_before;
};

// Dropping it cancels the request.
struct Exchange {
  std::future<Response> response;
  std::shared_ptr<const Request> request;
};

// Any thread may post.
class Http {
 public:
  Http();
  ~Http();

  [[nodiscard]] Exchange post(Request request);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace semcep::kb::endpoint
