// The format of Server-Sent Events, as section 9.2.6 of the HTML standard has it.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "connectors/network/lines.h"

namespace semcep::connectors {

// Reads one reply. An event that the reply does not finish is never given.
class EventStreamParser {
 public:
  struct Event {
    std::string_view type;
    std::string_view data;  // empty for a block that only sets the id
    std::string_view id;    // the last that was set
    bool is_too_long;
  };
  using OnEvent = std::function<void(const Event&)>;

  static constexpr std::size_t kLongestName = 4096;  // a longer id is ignored, and a longer type is cut

  explicit EventStreamParser(std::string last_id, std::size_t longest = kLongestRecord);

  void parse(std::string_view bytes, const OnEvent& on_event);
  // How long the server wants a client to wait before it connects again, or 0.
  [[nodiscard]] std::chrono::milliseconds retry() const { return retry_; }

 private:
  void take_field(std::string_view line);

  std::size_t longest_;
  LineSplitter lines_;
  bool is_at_start_ = true;
  std::string type_;
  std::string data_;
  std::string id_;
  bool is_too_long_ = false;
  std::chrono::milliseconds retry_{};
};

}  // namespace semcep::connectors
