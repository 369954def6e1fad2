#include "connectors/input/text_source.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "connectors/input/chunk_stream.h"
#include "connectors/input/reject_reporter.h"
#include "connectors/order/order.h"
#include "connectors/wall_clock.h"
#include "model/diagnostic.h"

namespace semcep::connectors {
namespace {

using model::EventBatch;
using model::Time;

// The events of an input as they come, less those that are more than `tolerance` late.
class TextArrivals final : public InputArrivals {
 public:
  TextArrivals(const std::string& location, const model::Schema& schema, SourceOptions options,
               model::TermTable& terms)
      : schema_(schema),
        options_(std::move(options)),
        chunks_(location, schema, options_, Reach::kAll, terms),
        reporter_(chunks_.name(), options_),
        inputs_(inputs_of(schema)),
        present_(inputs_.size()) {}

  [[nodiscard]] bool can_be_read_again() const override { return chunks_.can_be_read_again(); }

  bool read(EventBatch& events, std::vector<Time>& heartbeats) override {
    heartbeats.clear();
    while (chunk_ != nullptr || next_chunk()) {
      if (read_from_chunk(events, heartbeats)) return true;
    }
    events.resize(0);
    if (last_heartbeat_ != model::kDawn) heartbeats.push_back(std::exchange(last_heartbeat_, model::kDawn));
    return !heartbeats.empty();
  }

  void mark(model::LiveTerms& live) override { chunks_.mark(live); }

 private:
  bool next_chunk() {
    if (finished_) return false;
    if (!std::exchange(started_, true) && options_.notify)
      std::ranges::for_each(chunks_.layout().notes, options_.notify);
    chunk_ = chunks_.next();
    if (chunk_ == nullptr) {
      finished_ = true;
      reporter_.finish(absent_keys());
      if (guesses_decimal_mark_) warn_of_decimal_mark();
      return false;
    }
    row_ = interruption_ = 0;
    guesses_decimal_mark_ = chunk_->conventions.decimal_mark().settled() == Choice::kUntold;
    if (chunk_->events.size() != 0 && !std::exchange(has_events_, true)) warn_of_day_numbers();
    if (!has_doubted_years_) warn_of_short_years();
    for (std::size_t input = 0; input < present_.size(); ++input)
      present_[input] = present_[input] || chunk_->present[input];
    if (!schema_.time_attribute) {
      const Time now = wall_clock();
      std::ranges::fill(chunk_->events.times, std::max(now, newest_));
    }
    return true;
  }

  // A spreadsheet counts days, and 41786 is in 2014.
  void warn_of_day_numbers() {
    const Time first = chunk_->events.times.front();
    if (!schema_.time_attribute || first < 20'000 * model::kSecond || first > 60'000 * model::kSecond ||
        chunk_->conventions.digits_as_time(*schema_.time_attribute).settled() != Choice::kEpoch)
      return;
    reporter_.notify(chunk_->events.lines.front(),
                     "warning: the time is read as seconds since 1970, which gives " +
                         model::format_time(first) +
                         "\nhint: if that is meant, add FORMAT \"s\"; if it is a spreadsheet's day number, "
                         "save the column as dates");
  }

  void warn_of_short_years() {
    for (std::size_t attribute = 0; attribute < schema_.attributes.size(); ++attribute) {
      if (!chunk_->conventions.date_order(attribute).doubted() || !options_.notify) continue;
      has_doubted_years_ = true;
      options_.notify(
          chunks_.name() + ": warning: a date such as 24/01/15 in '" + schema_.attributes[attribute].name +
          "' is read as 24 January 2015\n" +
          R"(hint: if that is meant, add FORMAT "%d/%m/%y"; if the year comes first, FORMAT "%y/%m/%d")");
    }
  }

  // Those who write a decimal comma separate with semicolons or tabs, or quote, but so do others.
  void warn_of_decimal_mark() {
    const PointHabit habit = chunks_.layout().habit;
    if (habit == PointHabit::kDecimal || !options_.notify) return;
    options_.notify(
        chunks_.name() + ": warning: no number shows the decimal mark, so one such as 1.234 was read as " +
        (habit == PointHabit::kGroups ? "1234 in an INTEGER, and as a fraction elsewhere\n"
                                      : "a fraction\n") +
        R"(hint: add FORMAT "1,234.5" to the attribute for a decimal point, or FORMAT "1.234,5" for a decimal comma)");
  }

  [[nodiscard]] std::vector<std::string> absent_keys() {
    std::vector<std::string> absent;
    for (std::size_t input = 0; input < inputs_.size() && !chunks_.layout().has_header; ++input) {
      if (!present_[input]) absent.push_back(inputs_[input].column.name);
    }
    return absent;
  }

  // Gives events only up to the next reject, so that they are all out before it can end the run.
  bool read_from_chunk(EventBatch& events, std::vector<Time>& heartbeats) {
    const bool interrupted = interruption_ < chunk_->interruptions.size();
    const std::size_t stop = interrupted ? chunk_->interruptions[interruption_].row : chunk_->events.size();
    if (row_ == stop) {
      if (interrupted) return take_interruption(events, heartbeats);
      chunk_ = nullptr;
      return false;
    }
    reporter_.event_follows();
    const std::size_t end = end_of_timely(std::min(stop, row_ + options_.batch_size));
    if (end == row_) {
      const std::size_t late = row_++;
      reporter_.report_late(chunk_->events.lines[late], chunk_->extents[late].in(chunk_->text()),
                            chunk_->events.times[late], newest_);
      return false;
    }
    if (end - row_ == chunk_->events.size() && !interrupted) {
      std::swap(events, std::exchange(chunk_, nullptr)->events);
      return true;
    }
    events.resize(0);
    events.append(chunk_->events, std::exchange(row_, end), end);
    return true;
  }

  bool take_interruption(EventBatch& events, std::vector<Time>& heartbeats) {
    const Interruption& interruption = chunk_->interruptions[interruption_++];
    if (interruption.kind != Remark::Kind::kHeartbeat) {
      reporter_.report(interruption, interruption.extent.in(chunk_->text()));
    } else if (defers_heartbeats()) {
      last_heartbeat_ = std::max(last_heartbeat_, interruption.time);
    } else if (interruption.time >= model::shifted(newest_, -tolerance())) {
      newest_ = std::max(newest_, interruption.time);
      events.resize(0);
      heartbeats.push_back(interruption.time);
    }
    return !heartbeats.empty();
  }

  std::size_t end_of_timely(std::size_t limit) {
    if (tolerance() == model::kForever) return limit;
    const Time* const times = chunk_->events.times.data();
    Time newest = newest_;
    std::size_t row = row_;
    for (; row < limit; ++row) {
      if (times[row] >= newest) {
        newest = times[row];
      } else if (times[row] < model::shifted(newest, -tolerance())) {
        break;
      }
    }
    newest_ = newest;
    return row;
  }

  const model::Schema& schema_;
  SourceOptions options_;
  ChunkStream chunks_;
  RejectReporter reporter_;
  std::vector<Input> inputs_;
  std::vector<bool> present_;

  Chunk* chunk_ = nullptr;
  std::size_t row_ = 0;
  std::size_t interruption_ = 0;
  Time newest_ = model::kDawn;
  Time last_heartbeat_ = model::kDawn;
  bool started_ = false;
  bool has_events_ = false;
  bool has_doubted_years_ = false;
  bool guesses_decimal_mark_ = false;
  bool finished_ = false;
};

// Reads only the times. A failure ends the scan: the reading proper reports it, in its turn.
bool is_in_time_order(const std::string& location, const model::Schema& schema, const SourceOptions& options,
                      model::TermTable& terms) {
  try {
    ChunkStream chunks(location, schema, options, Reach::kTime, terms);
    Time newest = model::kDawn;
    while (const Chunk* chunk = chunks.next()) {
      const std::vector<Time>& times = chunk->events.times;
      if (times.empty()) continue;
      if (times.front() < newest || !std::ranges::is_sorted(times)) return false;
      newest = times.back();
    }
  } catch (const model::DataError&) {
  }
  return true;
}

}  // namespace

std::unique_ptr<InputArrivals> open_text_arrivals(const std::string& location, const model::Schema& schema,
                                                  const SourceOptions& options, model::TermTable& terms) {
  return std::make_unique<TextArrivals>(location, schema, options, terms);
}

std::unique_ptr<EventSource> open_text_source(const std::string& location, const model::Schema& schema,
                                              const SourceOptions& options, model::TermTable& terms) {
  auto arrivals = open_text_arrivals(location, schema, options, terms);
  if (!schema.time_attribute) return in_arrival_order(std::move(arrivals));
  return in_time_order(
      std::move(arrivals), [&] { return is_in_time_order(location, schema, options, terms); }, options,
      terms);
}

}  // namespace semcep::connectors
