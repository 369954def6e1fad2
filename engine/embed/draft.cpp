#include "engine/embed/draft.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::engine {
namespace {

void remove_rows(auto& column, const std::vector<Draft::Fault>& faults) {
  auto kept = column.begin() + faults.front().row;
  for (std::size_t at = 0; at < faults.size(); ++at) {
    const auto end = at + 1 < faults.size() ? column.begin() + faults[at + 1].row : column.end();
    kept = std::copy(column.begin() + faults[at].row + 1, end, kept);
  }
  column.erase(kept, column.end());
}

}  // namespace

std::string Draft::spell(std::size_t row, const model::Schema& schema, const model::TermTable& terms) const {
  std::string text = "{";
  for (std::size_t column = 0; column < schema.attributes.size(); ++column) {
    const model::Value value = events.columns[column][row];
    if (!value.is_bound() || schema.attributes[column].name.empty()) continue;
    if (text.size() > 1) text += ',';
    model::append_json_string(text, schema.attributes[column].name);
    text += ':';
    model::append_json_string(text, terms.lexical_form(value));
  }
  return text + '}';
}

void Screen::find_late(Draft& draft, model::Time earliest) const {
  const std::vector<model::Time>& times = draft.events.times;
  for (std::size_t row = 0, rows = times.size(); row < rows; ++row) {
    if (times[row] >= earliest) [[likely]]
      continue;
    draft.faults.push_back({row,
                            fmt::format("the event at {} is late: its stream has reached {}",
                                        model::format_time(times[row]), model::format_time(earliest)),
                            late_hint_});
  }
}

std::optional<std::string> Screen::sift(Draft& draft, model::Time earliest, const Describe& describe) {
  find_late(draft, earliest);
  std::vector<Draft::Fault>& faults = draft.faults;
  if (faults.empty()) return std::nullopt;
  std::ranges::stable_sort(faults, {}, &Draft::Fault::row);
  faults.erase(std::ranges::unique(faults, {}, &Draft::Fault::row).begin(), faults.end());
  for (const Draft::Fault& fault : faults) {
    if (fault.is_excused) continue;
    model::Reject reject = describe(fault.row);
    reject.reason = fault.reason;
    reject.hint = fault.hint;
    ++rejected_;
    if (!options_.skip_rejects) {
      draft.events.resize(fault.row);
      const std::string place =
          reject.line == 0 ? reject.source : fmt::format("{}:{}", reject.source, reject.line);
      return model::DataError(fmt::format("{}: {}", place, reject.reason), reject.hint).what();
    }
    if (options_.on_reject) options_.on_reject(reject);
  }
  remove_rows(draft.events.times, faults);
  remove_rows(draft.events.lines, faults);
  for (auto& column : draft.events.columns) remove_rows(column, faults);
  return std::nullopt;
}

void Screen::sift_or_fail(Draft& draft, model::Time earliest, const Describe& describe) {
  if (const auto failure = sift(draft, earliest, describe)) throw model::DataError(*failure);
}

model::Time newest_of(const model::EventBatch& events) {
  return events.size() == 0 ? model::kDawn : std::ranges::max(events.times);
}

}  // namespace semcep::engine
