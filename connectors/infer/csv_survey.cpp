#include <algorithm>
#include <functional>
#include <map>

#include <fmt/core.h>

#include "connectors/cells/number_text.h"
#include "connectors/formats/csv_rows.h"
#include "connectors/infer/names.h"
#include "connectors/infer/number_profile.h"
#include "connectors/infer/survey.h"
#include "connectors/infer/time_profile.h"
#include "model/diagnostic.h"
#include "model/text.h"
#include "model/unicode.h"

namespace semcep::connectors {
namespace {

// The sample, cut at one separator.
struct Cutting {
  char separator = ',';
  std::vector<CsvRow> rows;
  std::size_t width = 0;      // that most rows have
  std::size_t rows_wide = 0;  // that have it
};

Cutting cut_at(char separator, const CsvSample& csv) {
  Cutting cutting{separator, csv.rows(separator).rows};
  if (csv.separators().size() == 1 && !cutting.rows.empty())
    cutting.rows.erase(cutting.rows.begin());  // sep=;
  std::map<std::size_t, std::size_t> rows_by_width;
  for (const CsvRow& row : cutting.rows) rows_by_width[row.fields.size()] += row.is_comment() ? 0 : 1;
  for (const auto& [width, rows] : rows_by_width) {
    if (rows < cutting.rows_wide || (width == 1 && rows_by_width.size() > 1 && rows <= 3)) continue;
    cutting.width = width;
    cutting.rows_wide = rows;
  }
  return cutting;
}

// Spaces separate only where nothing else does, and then in all rows alike.
Cutting best_cutting(const CsvSample& csv) {
  std::optional<Cutting> best;
  for (const char separator : csv.separators()) {
    if (separator == ' ' && best && best->width > 1) break;
    Cutting cutting = cut_at(separator, csv);
    if (!best) {
      best = std::move(cutting);
    } else if (cutting.width > 1) {
      const std::size_t needed = separator == ' '  ? best->rows_wide
                                 : best->width > 1 ? best->rows_wide + 1
                                                   : 1;
      if (cutting.rows_wide >= needed) best = std::move(cutting);
    }
  }
  return std::move(*best);
}

enum class Content : std::uint8_t { kNothing, kWord, kNumber, kTime };

Content content_of(const std::string& field) {
  if (means_missing(field)) return Content::kNothing;
  if (is_number(field)) return Content::kNumber;
  return is_time_or_clock(field) ? Content::kTime : Content::kWord;
}

// What most cells of each column hold. The last rows are the least likely to be headings.
std::vector<Content> contents_of(const Cutting& cutting) {
  constexpr std::size_t kRowsLookedAt = 50;
  std::vector<std::map<Content, std::size_t>> counts(cutting.width);
  std::size_t seen = 0;
  for (auto row = cutting.rows.rbegin(); row != cutting.rows.rend() && seen < kRowsLookedAt; ++row) {
    if (row->fields.size() != cutting.width || row->is_comment()) continue;
    ++seen;
    for (std::size_t column = 0; column < cutting.width; ++column)
      ++counts[column][content_of(row->fields[column])];
  }
  std::vector<Content> contents;
  for (auto& count : counts) {
    const std::size_t values = count[Content::kNumber] + count[Content::kTime];
    const bool has_values = values != 0 && (2 * values >= count[Content::kWord]);
    const Content kind = count[Content::kTime] > count[Content::kNumber] ? Content::kTime : Content::kNumber;
    contents.push_back(has_values ? kind : Content::kWord);
  }
  return contents;
}

// True if it has words where other rows have a time, or where they have most of their numbers.
bool is_heading(const CsvRow& row, const std::vector<Content>& contents) {
  std::size_t words = 0;
  std::size_t values = 0;
  bool names_time = false;
  for (std::size_t column = 0; column < std::min(contents.size(), row.fields.size()); ++column) {
    if (contents[column] == Content::kWord) continue;
    const Content content = content_of(row.fields[column]);
    words += content == Content::kWord ? 1 : 0;
    values += content == Content::kNumber || content == Content::kTime ? 1 : 0;
    names_time |= content == Content::kWord && contents[column] == Content::kTime;
  }
  return words > values || (words == values && names_time) || (words == 0 && values == 0);
}

std::size_t distinct_names(const CsvRow& row) {
  std::vector<std::string_view> names(row.fields.begin(), row.fields.end());
  std::erase(names, "");
  std::ranges::sort(names);
  return std::ranges::unique(names).begin() - names.begin();
}

// Names may look like numbers, as in `Date,1M,3M` and pandas' `,0`. Then the first row has no time.
std::optional<std::size_t> find_header_of_numbers(const Cutting& cutting,
                                                  const std::vector<Content>& contents) {
  const auto row = std::ranges::find_if(cutting.rows, [&](const CsvRow& one) {
    return one.fields.size() == cutting.width && !one.is_comment();
  });
  for (std::size_t column = 0; row != cutting.rows.end() && column < cutting.width; ++column) {
    const std::string& field = row->fields[column];
    if (contents[column] == Content::kWord || std::ranges::any_of(field, model::is_digit)) continue;
    const bool is_name = field.empty() ? column == 0 : !means_missing(field);
    if (suggests_time(field) || (contents[column] == Content::kTime && is_name))
      return row - cutting.rows.begin();
  }
  return std::nullopt;
}

// R's write.table gives no name to the first column, which holds the names of the rows.
bool lacks_first_name(const Cutting& cutting, std::size_t header, std::string_view text) {
  const std::vector<std::string>& names = cutting.rows[header].fields;
  if (names.size() + 1 != cutting.width || header + 1 == cutting.rows.size()) return false;
  const std::vector<Content> contents = contents_of(cutting);
  if (const std::size_t time = std::ranges::find_if(names, suggests_time) - names.begin();
      time < names.size())
    return contents[time] != Content::kTime && contents[time + 1] == Content::kTime;
  const CsvRow& first = cutting.rows[header + 1];
  return contents.front() == Content::kTime && first.extent.in(text).starts_with('"') &&
         first.fields.front().find('-') == 4 && !first.fields.back().empty();
}

// Of the headings above the data, the first with the most names. A comment will do if nothing else does.
std::optional<std::size_t> find_header(const Cutting& cutting) {
  const std::vector<Content> contents = contents_of(cutting);
  const bool all_words = std::ranges::count(contents, Content::kWord) == std::ssize(contents);
  std::optional<std::size_t> header;
  std::pair<bool, std::size_t> best_rank;
  for (std::size_t at = 0, data = 0; at < cutting.rows.size() && 2 * data <= cutting.rows_wide; ++at) {
    const CsvRow& row = cutting.rows[at];
    // Either the header or the rows may end with a separator.
    const std::size_t width = row.fields.size();
    if (width + 1 < cutting.width || width > cutting.width + 1 || (width == 1 && cutting.width > 1)) continue;
    if (!is_heading(row, contents)) {
      data += row.is_comment() ? 0 : 1;
      continue;
    }
    const std::size_t filled = width - std::ranges::count(row.fields, "");
    const std::pair rank(!row.is_comment(), all_words ? filled : distinct_names(row));
    if (2 * filled < cutting.width || (header && rank <= best_rank)) continue;
    header = at;
    best_rank = rank;
  }
  return header ? header : find_header_of_numbers(cutting, contents);
}

// pandas names the first column in a row of its own.
std::optional<std::string> index_name(const std::vector<CsvRow>& rows, std::size_t header) {
  constexpr std::size_t kMostLabels = 3;
  for (std::size_t at = header + 1; at < std::min(rows.size(), header + 1 + kMostLabels); ++at) {
    const auto& fields = rows[at].fields;
    if (std::ranges::any_of(fields.front(), model::is_digit) || rows[at].is_comment()) break;
    if (fields.size() > 1 && fields.size() == rows[header].fields.size() &&
        std::all_of(fields.begin() + 1, fields.end(), std::mem_fn(&std::string::empty))) {
      return fields.front();
    }
  }
  return std::nullopt;
}

std::vector<SurveyedColumn> named_columns(std::vector<std::string> names) {
  while (names.back().empty()) names.pop_back();
  std::map<std::string, int> uses;
  std::map<std::string, int> plain_uses;
  for (const std::string& name : names) {
    ++uses[name];
    ++plain_uses[model::case_folded(undecorated(name))];
  }
  std::vector<SurveyedColumn> columns;
  for (const std::string& name : names) {
    const std::string title(undecorated(name));
    if (name.empty() || uses[name] > 1) {
      columns.push_back({{.number = columns.size() + 1}, title});
    } else {
      columns.push_back(
          {{!title.empty() && plain_uses[model::case_folded(title)] == 1 ? title : name}, title});
    }
  }
  return columns;
}

std::string name_of(char separator) {
  switch (separator) {
    case ',': return "commas";
    case ';': return "semicolons";
    case '\t': return "tabs";
    case ' ': return "spaces";
    default: return "'" + model::printable({&separator, 1}) + "'";
  }
}

}  // namespace

Survey survey_csv(const Sample& sample) {
  const CsvSample csv(sample, *line_end_of(sample));
  const Cutting cutting = best_cutting(csv);
  if (cutting.rows.empty())
    throw model::DataError(fmt::format("{}: the input has no whole row", sample.name));
  csv.check_width(cutting.rows.back());

  Survey survey;
  survey.findings.push_back({"format", cutting.width == 1
                                           ? "CSV with one column"
                                           : "CSV, separated by " + name_of(cutting.separator)});
  if (const auto header = find_header(cutting)) {
    std::vector<std::string> names = cutting.rows[*header].fields;
    if (auto index = index_name(cutting.rows, *header)) names.front() = std::move(*index);
    if (lacks_first_name(cutting, *header, csv.text())) {
      survey.columns.push_back({{.number = 1}});
      for (const std::string& name : names)
        survey.columns.push_back({{.number = survey.columns.size() + 1}, name});
    } else {
      survey.columns = named_columns(std::move(names));
    }
    survey.findings.push_back(
        {"header", fmt::format("line {}", csv.line_at(cutting.rows[*header].extent.begin))});
  } else {
    for (std::size_t number = 1; number <= cutting.width; ++number)
      survey.columns.push_back({{.number = number}});
    survey.findings.push_back({"header", "none"});
  }
  return survey;
}

}  // namespace semcep::connectors
