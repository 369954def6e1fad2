// The spelling of numbers, booleans and times, which is the same in every output format.
#pragma once

#include <array>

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

// model::write_time, quicker for a time in the same second as the one before.
class TimeWriter {
 public:
  char* write(char* out, model::Time time);

 private:
  model::Time second_ = model::kForever;
  std::array<char, model::kMaxTimeLength> text_{};
};

}  // namespace semcep::connectors
