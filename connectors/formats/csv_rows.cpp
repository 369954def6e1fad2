#include "connectors/formats/csv_rows.h"

#include <algorithm>

#include <fmt/core.h>

#include "connectors/cells/encoding.h"
#include "connectors/formats/csv_scanner.h"
#include "connectors/limits.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// Names that are copied from a web page bring spaces that cannot be seen.
std::string without_outer_spaces(std::string_view text) {
  for (std::size_t size = kNone; size != text.size();) {
    size = text.size();
    text = model::trimmed(text);
    for (const std::string_view space : {"\u00A0", "\u200B", "\u202F", "\u3000", "\uFEFF"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return std::string(text);
}

}  // namespace

std::optional<char> line_end_of(const Sample& sample) {
  const std::size_t feed = sample.text.find('\n');
  const std::size_t first = std::min(feed, sample.text.substr(0, feed).find('\r'));
  const std::size_t next = sample.text.find_first_not_of('\r', first);
  if (first != feed && next == kNone && !sample.complete) return std::nullopt;
  if (first == kNone) return sample.complete ? std::optional('\n') : std::nullopt;
  return next == feed && feed != kNone ? '\n' : '\r';
}

CsvSample::CsvSample(const Sample& sample, char line_end)
    : name_(sample.name), line_end_(line_end), padded_(sample.text) {
  if (sample.complete && !padded_.ends_with(line_end)) padded_ += line_end;
  padded_.append(kPadding, '\0');
}

std::string_view CsvSample::separators() const {
  const std::string_view start = text().substr(text().starts_with('"') ? 1 : 0, 5);
  return model::equal_ignoring_case(start.substr(0, 4), "sep=") ? start.substr(4) : "\t;|, ";
}

CsvRows CsvSample::rows(char separator) const {
  CsvIndex index;
  index.scan(text(), {separator, line_end_});
  if (separator == ' ') index.join_runs_of_spaces(text(), line_end_);
  const auto starts = index.starts();
  CellStore store;
  CsvRows found;
  CsvRow row;
  for (std::size_t i = 1; i < starts.size() && !found.exhausted; ++i) {
    store.clear();
    const Cell cell = unquoted(Extent{starts[i - 1], starts[i] - 1}.in(text()), store);
    row.fields.push_back(cell.size == 0 ? "" : without_outer_spaces(as_utf8(cell.text())));
    const bool too_wide = row.fields.size() > kMostColumns;
    if (text()[starts[i] - 1] != line_end_ && !too_wide) continue;
    row.extent.end = starts[i];
    if (too_wide || !std::ranges::all_of(row.fields, &std::string::empty))
      found.rows.push_back(std::move(row));
    found.exhausted = too_wide || found.rows.size() > kMostRowsAboveHeader || i > kMostFieldsAboveHeader;
    row = {.extent = {starts[i]}};
  }
  return found;
}

std::uint64_t CsvSample::line_at(std::size_t offset) const {
  return 1 + std::ranges::count(text().substr(0, offset), line_end_);
}

std::string CsvSample::place_of(const CsvRow& row) const {
  return fmt::format("{}:{}", name_, line_at(row.extent.begin));
}

void CsvSample::check_width(const CsvRow& row) const {
  if (row.fields.size() <= kMostColumns) return;
  throw model::DataError(
      fmt::format("{}: the row has more than {} columns", place_of(row), model::with_thousands(kMostColumns)),
      "check that the file has line ends, or export fewer columns");
}

std::string_view undecorated(std::string_view name) {
  if (name.starts_with('#')) return model::trimmed(name.substr(1));
  return name.starts_with('<') && name.ends_with('>') ? name.substr(1, name.size() - 2) : name;
}

}  // namespace semcep::connectors
