// Events as they travel between the tasks of a cluster. Records stand one after another, and numbers are
// little-endian. They are in no checkpoint, so the layout may change together with bindings/flink.
//
//   u32  the size of the whole record
//   u32  the stream, by its place among the program's inputs
//   i64  the time in nanoseconds, which also stands for the stream's time attribute
//   u64  the rank: of a stream's events with equal times, that of lower rank is first, else the first to come
//   a Tag and what follows it, for each attribute that is neither computed nor the time
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/embed/table.h"
#include "model/batch.h"
#include "model/schema.h"

namespace semcep::engine::shard {

// A value is converted to its attribute's type, and a text is read like a cell of a file.
enum class Tag : std::uint8_t {
  kUnbound = 0,
  kFalse = 1,
  kTrue = 2,
  kInteger = 3,  // i64
  kDouble = 4,   // f64
  kTime = 5,     // i64
  kText = 6,     // u32, and as many bytes of UTF-8
  kDecimal = 7,  // i64, and a u8 up to 18 for its decimal places
};

}  // namespace semcep::engine::shard
