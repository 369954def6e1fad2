#pragma once

#include "model/time.h"

namespace semcep::connectors {

// How far time has come in one partition. Silence moves it only while the partition is seen to be caught up.
class Progress {
 public:
  // What outlasts a restart.
  struct Heard {
    model::Time newest = model::kDawn;  // of an event or a heartbeat that was sent
    model::Time at = model::kDawn;      // by the wall clock
    bool follows_wall_clock = false;
  };

  Progress(model::Duration max_delay, model::Duration idle) : max_delay_(max_delay), idle_(idle) {}

  // `downtime` is how long ago it was saved.
  void resume(Heard heard, model::Duration downtime);

  // For a source whose times never go back, and which moves them on by itself.
  void follow_source() {
    max_delay_ = 0;
    may_beat_ = false;
  }

  // Events or heartbeats were accepted. `arrival` is that of their last message.
  void hear(model::Time newest, model::Time arrival, model::Time now);
  // Call it after each attempt to take messages.
  void observe(bool is_caught_up, model::Time now);
  // It has had no message, but one may be on its way.
  void expect_message(model::Time now);

  [[nodiscard]] const Heard& heard() const { return heard_; }
  [[nodiscard]] bool has_heard() const { return heard_.newest != model::kDawn; }
  [[nodiscard]] bool is_caught_up() const { return is_caught_up_; }
  // Then every time from its newest to its watermark is a heartbeat.
  [[nodiscard]] bool is_beating() const { return beat_ > heard_.newest; }
  // No earlier event is waited for.
  [[nodiscard]] model::Time watermark() const;

 private:
  void distrust_silence(model::Time now, model::Duration span);
  void end_outage(model::Time now);

  model::Duration max_delay_;
  model::Duration idle_;
  Heard heard_;
  model::Time beat_ = model::kDawn;
  bool may_beat_ = true;
  bool is_excused_ = false;  // it has had no message, and is not waited for
  bool is_caught_up_ = false;
  model::Duration outage_ = 0;

  // By the wall clock.
  model::Time observed_at_ = model::kDawn;
  model::Time caught_up_at_ = model::kDawn;
  model::Time trusted_from_ = model::kDawn;
};

}  // namespace semcep::connectors
