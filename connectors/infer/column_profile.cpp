#include "connectors/infer/column_profile.h"

#include <fmt/core.h>

#include "connectors/cells/column_reader.h"
#include "connectors/cells/encoding.h"
#include "connectors/cells/number_text.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

// A single letter or a digit more likely stands for something else.
bool is_boolean_word(std::string_view text) {
  return text.size() > 1 && !model::is_digit(text.front()) && read_boolean(text).problem == nullptr;
}

bool is_usual_iri(std::string_view text) {
  if (text.starts_with('<') && text.ends_with('>')) text = text.substr(1, text.size() - 2);
  return (text.starts_with("http://") || text.starts_with("https://") || text.starts_with("urn:")) &&
         may_be_iri(text);
}

}  // namespace

void ColumnProfile::add(Cell cell, std::uint64_t line) {
  if (cell.kind == Cell::Kind::kAbsent) return;
  has_text_ = true;
  has_structure_ |= cell.kind == Cell::Kind::kStructure;
  iris_ = iris_ && is_usual_iri(cell.text());
  const bool had_type = booleans_ || numbers_.fits() || may_be_times_;
  const std::string_view text = model::trimmed(cell.text());
  if (!had_type || means_missing(text)) return;

  booleans_ = booleans_ && is_boolean_word(text);
  const bool is_number = numbers_.fits() && numbers_.add(text, cell.kind);
  if (values_++ == 0 && !is_number && is_time_or_clock(text)) times_.emplace();
  may_be_times_ = may_be_times_ && times_ && times_->add(text);
  if (values_ > 1 && !booleans_ && !is_number && !may_be_times_)
    misfit_ = fmt::format("line {} has '{}'", line, model::printable(as_utf8(text), 40));
}

const NumberProfile* ColumnProfile::numbers() const {
  return values_ != 0 && numbers_.fits() && !numbers_.is_code ? &numbers_ : nullptr;
}

std::optional<TimeProfile::Verdict> ColumnProfile::times(bool prefers_day_first) const {
  if (!times_ || !may_be_times_) return std::nullopt;
  const auto verdict = times_->verdict(prefers_day_first);
  const bool all_dates =
      verdict && verdict->times == values_ && verdict->spelling == TimeProfile::Spelling::kDate;
  return all_dates ? verdict : std::nullopt;
}

std::string ColumnProfile::why_text() const {
  if (values_ == 0) return "it has no values";
  return numbers_.fits() && numbers_.is_code ? "it has leading zeros, or too many digits for a number"
                                             : misfit_;
}

}  // namespace semcep::connectors
