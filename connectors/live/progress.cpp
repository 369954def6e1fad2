#include "connectors/live/progress.h"

#include <algorithm>
#include <utility>

namespace semcep::connectors {
namespace {

using model::Duration;
using model::kDawn;
using model::kMillisecond;
using model::kSecond;
using model::shifted;
using model::Time;

// Times follow the wall clock if they are this close to their arrival, on top of the allowed delay.
constexpr Duration kClockSkew = model::kMinute;
// Senders may stamp messages with their historic times.
constexpr Duration kOldestArrival = 7 * model::kDay;

// After so long without a look, the whole process may have been frozen, and the transport with it.
constexpr Duration kStall = 500 * kMillisecond;
constexpr Duration kRecovery = 100 * kMillisecond;

// The senders were cut off too, and need about as long again to come back with what they have kept.
constexpr Duration kShortestOutage = 2 * kSecond;
constexpr Duration kLongestGrace = 10 * kSecond;

// Each beat costs the engine a round.
constexpr Duration kBeatStep = 20 * kMillisecond;

}  // namespace

void Progress::resume(Heard heard, Duration downtime) {
  heard_ = heard;
  outage_ = downtime;
}

void Progress::hear(Time newest, Time arrival, Time now) {
  heard_.newest = newest;
  heard_.at = std::min(std::max(arrival, caught_up_at_), now);
  const Duration tolerance = shifted(kClockSkew, max_delay_);
  const bool is_recent = newest >= shifted(heard_.at, -tolerance) && heard_.at >= now - kOldestArrival;
  // A sender that has once kept up may fall behind, but its times are then not historic.
  heard_.follows_wall_clock =
      (is_recent || heard_.follows_wall_clock) && newest <= shifted(heard_.at, tolerance);
  beat_ = kDawn;
  is_excused_ = false;
  end_outage(now);
  distrust_silence(now, idle_);
}

void Progress::observe(bool is_caught_up, Time now) {
  const Time before = std::exchange(observed_at_, now);
  const bool was_caught_up = std::exchange(is_caught_up_, is_caught_up);
  const bool has_stalled = before != kDawn && (now < before || now - before > kStall);
  if (now < before) trusted_from_ = shifted(now, idle_);
  is_excused_ = false;
  if (!is_caught_up) {
    if (caught_up_at_ != kDawn && !has_stalled) outage_ += now - before;
    return;
  }
  if (std::exchange(caught_up_at_, now) == kDawn) {
    distrust_silence(now, idle_);
  } else if (has_stalled || !was_caught_up) {
    distrust_silence(now, kRecovery);
  }
  end_outage(now);
  if (now < trusted_from_) return;
  is_excused_ = !has_heard();
  if (!heard_.follows_wall_clock || !may_beat_) return;
  const Time beat = shifted(shifted(heard_.newest, shifted(now, -heard_.at)), -idle_);
  if (beat >= shifted(beat_, kBeatStep)) beat_ = beat;
}

void Progress::expect_message(Time now) {
  is_excused_ = false;
  distrust_silence(now, idle_);
}

Time Progress::watermark() const {
  return is_excused_ ? model::kForever : shifted(std::max(heard_.newest, beat_), -max_delay_);
}

void Progress::distrust_silence(Time now, Duration span) {
  trusted_from_ = std::max(trusted_from_, shifted(now, span));
}

void Progress::end_outage(Time now) {
  const Duration outage = std::exchange(outage_, 0);
  if (outage >= kShortestOutage) distrust_silence(now, shifted(idle_, std::min(outage, kLongestGrace)));
}

}  // namespace semcep::connectors
