#pragma once

#include "connectors/formats/format.h"

namespace semcep::connectors {

// How the objects follow each other.
enum class JsonFraming : std::uint8_t {
  kLines,     // one on each line, so that a broken one harms no other
  kArray,     // in one array
  kIndented,  // each over several lines, as jq prints them
};

Layout json_layout(JsonFraming framing, const Sample& sample, const model::Schema& schema);

}  // namespace semcep::connectors
