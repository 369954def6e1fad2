// The spelling of numbers, booleans and times, which is the same in every output format.
#pragma once

#include <array>
#include <cstring>

#include "model/value.h"

namespace semcep::connectors {

inline constexpr std::size_t kMaxNumberLength = 40;

// True for the inline values that JSON writes without quotes: booleans, and numbers that are finite.
inline bool is_bare(model::Value value) {
  if (value.kind() == model::Kind::kDouble) return __builtin_isfinite(value.as_double()) != 0;
  return value.is_number() || value.kind() == model::Kind::kBoolean;
}

// Writes such a value, a double with the fewest digits that give it back, and returns the end.
char* write_bare(char* out, model::Value value);

// model::write_time, quicker for a time that is the one before, or in its second.
class TimeWriter {
 public:
  static constexpr std::size_t kRoom = model::kMaxTimeLength;

  // It may fill all the room.
  char* write(char* out, model::Time time) {
    if (time != time_ || size_ == 0) spell(time);
    std::memcpy(out, text_.data(), kRoom);
    return out + size_;
  }

 private:
  void spell(model::Time time);

  model::Time time_ = 0;
  model::Time second_ = model::kForever;
  std::array<char, kRoom> text_{};
  std::size_t size_ = 0;
};

}  // namespace semcep::connectors
