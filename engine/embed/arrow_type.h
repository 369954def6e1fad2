#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/time.h"

namespace semcep::engine {

// An Arrow type that an attribute can be read from.
struct ArrowType {
  enum class Kind : std::uint8_t {
    kNull,
    kBoolean,
    kSigned,
    kUnsigned,
    kFloat,
    kDecimal,
    kString,  // `bytes` is the width of an offset
    kStringView,
    kInstant,    // a timestamp with a zone, counted in UTC
    kLocalTime,  // a timestamp without one
    kDate,
    kTimeOfDay,
    kDuration,
  };

  [[nodiscard]] bool is_integer() const { return kind == Kind::kSigned || kind == Kind::kUnsigned; }

  Kind kind = Kind::kNull;
  int bytes = 0;
  model::Duration unit = 0;  // of times and durations
  int scale = 0;             // of decimals
};

// Empty for any other type.
std::optional<ArrowType> parse_arrow_format(std::string_view format);

}  // namespace semcep::engine
