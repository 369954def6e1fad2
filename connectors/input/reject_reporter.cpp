#include "connectors/input/reject_reporter.h"

#include <utility>

#include <fmt/format.h>

#include "connectors/cells/encoding.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kLongestFooter = 50;
constexpr std::string_view kKeyHint =
    R"(name a key with FROM "key", or reach into an object with FROM "outer.inner")";

}  // namespace

model::Reject RejectReporter::reject_of(std::uint64_t line, std::string_view record, std::string reason,
                                        std::string hint) const {
  while (record.ends_with('\r')) record.remove_suffix(1);
  return {source_, line, std::move(reason), std::move(hint), as_utf8(record)};
}

void RejectReporter::report(const Interruption& interruption, std::string_view record) {
  if (interruption.kind == Remark::Kind::kControl) {
    if (controls_++ == 0) first_control_ = reject_of(interruption.line, record, {}, {});
    return;
  }
  model::Reject found = reject_of(interruption.line, record, interruption.reason, interruption.hint);
  if (interruption.kind == Remark::Kind::kFooter && has_events_ && footer_.size() < kLongestFooter) {
    footer_.push_back(std::move(found));
    return;
  }
  reject_footer();
  reject(found, interruption.kind == Remark::Kind::kFatal);
}

void RejectReporter::report_late(std::uint64_t line, std::string_view record, model::Time time,
                                 model::Time newest) {
  const std::string needed = model::format_duration(model::shifted(newest, -time));
  const model::Reject late = reject_of(line, record,
                                       fmt::format("the event at {} is late: it comes after one at {}",
                                                   model::format_time(time), model::format_time(newest)),
                                       "it would have needed --max-delay " + needed);
  if (options_.skip_rejects && !std::exchange(has_late_, true))
    notify(line, "warning: " + late.reason + "\nhint: " + late.hint);
  reject(late, false);
}

void RejectReporter::reject(const model::Reject& reject, bool fatal) {
  if (options_.on_reject) options_.on_reject(reject);
  if (options_.skip_rejects && !fatal) return;
  throw model::DataError(fmt::format("{}:{}: {}", reject.source, reject.line, reject.reason),
                         reject.hint.empty() ? "--on-error skip goes on past such records" : reject.hint);
}

void RejectReporter::reject_footer() {
  for (const model::Reject& row : std::exchange(footer_, {})) reject(row, false);
}

void RejectReporter::finish(const std::vector<std::string>& absent) {
  if (!footer_.empty()) {
    notify(footer_.front().line,
           fmt::format("note: {} taken as a footer: {}", model::counted(footer_.size(), "row"),
                       model::printable(footer_.front().record)));
  }
  if (controls_ != 0 && !has_events_) {
    throw model::DataError(
        fmt::format("{}:{}: no record has any of the stream's keys; the first is: {}", source_,
                    first_control_.line, model::printable(first_control_.record, 300)),
        fmt::format("{}; take an array of events out of its object first: jq -c '.data[]'", kKeyHint));
  }
  if (controls_ != 0) {
    notify(first_control_.line,
           fmt::format("note: passed over {} with none of the stream's keys, starting here: {}",
                       model::counted(controls_, "record"), model::printable(first_control_.record)));
  }
  if (has_events_ && !absent.empty() && options_.notify) {
    options_.notify(fmt::format("{}: warning: no record has a value for '{}'\nhint: {}", source_,
                                model::printable(fmt::format("{}", fmt::join(absent, "', '"))), kKeyHint));
  }
}

void RejectReporter::notify(std::uint64_t line, const std::string& message) const {
  if (options_.notify) options_.notify(fmt::format("{}:{}: {}", source_, line, message));
}

}  // namespace semcep::connectors
