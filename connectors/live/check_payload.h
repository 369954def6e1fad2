#pragma once

#include <string_view>
#include <vector>

#include "connectors/live/live_inputs.h"

namespace semcep::connectors {

// Of a URL whose messages have been checked here. Each is read as it was then, as if it were the first.
inline constexpr std::string_view kPostedScheme = "posted";

struct PayloadCheck {
  std::size_t events = 0;
  std::size_t heartbeats = 0;
  // The first hundred. They have no source, and their lines count the payload's records from 1.
  std::vector<model::Reject> rejects;
};

// What would come of `payload` as the first message of a partition, lateness aside. A time past `latest` is a
// reject, and so is a JSON object with none of the stream's keys. It keeps nothing, and any thread may call
// it. The stream's URLs are not looked at.
PayloadCheck check_payload(const LiveStream& stream, std::string_view payload,
                           model::Time latest = model::kForever);

}  // namespace semcep::connectors
