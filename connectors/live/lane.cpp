#include "connectors/live/lane.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "connectors/cells/encoding.h"
#include "model/text.h"

namespace semcep::connectors {

using model::shifted;
using model::Time;

LiveLane::LiveLane(const std::string& source, std::string partition, const model::Schema& schema,
                   const LiveOptions& options, SaidOnce& said)
    : precedent(schema),
      progress(schema.time_attribute ? options.max_delay : 0, options.idle),
      held(schema),
      partition_(std::move(partition)),
      name_(partition_.empty() ? source : fmt::format("{} ({})", source, partition_)),
      options_(options),
      said_(said),
      has_time_(schema.time_attribute),
      max_delay_(options.max_delay),
      reporter_(name_, options.reading) {}

void LiveLane::admit(std::span<const Message> messages, Decoder& decoder, Time released, Time now) {
  now_ = now;
  released_ = released;
  latest_ = shifted(now, options_.max_ahead);
  newest_ = progress.heard().newest;
  const std::size_t before = held.size();
  const std::size_t step = has_many_senders ? 1 : messages.size();
  for (std::size_t at = 0; at < messages.size(); at += step) {
    if (has_many_senders) {
      std::ranges::fill(precedent.conventions.all, Convention());
      precedent.has_rows = false;
      precedent.header.clear();
    }
    decoder.decode(messages.subspan(at, step), precedent, [this](Chunk& chunk) { admit(chunk); });
  }
  const Time arrival = messages.back().arrival;
  if (held.size() != before) progress.hear(newest_, arrival > 0 ? arrival : now, now);
}

void LiveLane::admit(Chunk& chunk) {
  std::size_t row = 0;
  for (const Interruption& interruption : chunk.interruptions) {
    admit_events(chunk, std::exchange(row, interruption.row), interruption.row);
    take_interruption(interruption, interruption.extent.in(chunk.text()));
  }
  admit_events(chunk, row, chunk.events.size());
}

void LiveLane::admit_events(Chunk& chunk, std::size_t begin, std::size_t end) {
  for (std::size_t row = begin; row < end; ++row) {
    Time& time = chunk.events.times[row];
    if (!has_time_) {
      time = std::max({time > 0 && time <= latest_ ? time : now_, newest_, released_});
    } else if (time < earliest() || time > latest_) [[unlikely]] {
      reject_untimely(time, chunk.events.lines[row], chunk.extents[row].in(chunk.text()));
      continue;
    }
    newest_ = std::max(newest_, time);
    held.add(chunk.events, row);
  }
}

void LiveLane::take_interruption(const Interruption& interruption, std::string_view record) {
  if (interruption.kind == Remark::Kind::kControl) {
    if (std::exchange(said_.control, true)) return;
    reporter_.notify(interruption.line,
                     "note: passing over records that the stream does not read, starting here: " +
                         model::printable(as_utf8(record)));
  } else if (interruption.kind != Remark::Kind::kHeartbeat) {
    reporter_.report(interruption, record);
  } else if (interruption.time > latest_) {
    reject_untimely(interruption.time, interruption.line, record);
  } else if (interruption.time >= earliest()) {
    newest_ = std::max(newest_, interruption.time);
    held.add_heartbeat(interruption.time);
  }
}

void LiveLane::reject_untimely(Time time, std::uint64_t line, std::string_view record) {
  if (time > latest_) return reporter_.report({too_far_ahead(time, latest_), {}, line}, record);
  const bool is_behind_own = time < shifted(newest_, -max_delay_);
  const Time newest = is_behind_own ? newest_ : shifted(released_, max_delay_);
  Remark late{.reason = fmt::format("the event at {} is late: {} {}", model::format_time(time),
                                    is_behind_own ? "it comes after one at" : "the clock has passed on to",
                                    model::format_time(is_behind_own ? newest_ : released_)),
              .hint = "it would have needed --max-delay " + model::format_duration(shifted(newest, -time))};
  if (options_.reading.skip_rejects && !std::exchange(said_.late, true))
    reporter_.notify(line, "warning: " + late.reason + "\nhint: " + late.hint);
  reporter_.report({std::move(late), {}, line}, record);
}

}  // namespace semcep::connectors
