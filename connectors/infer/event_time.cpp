#include "connectors/infer/event_time.h"

#include <algorithm>
#include <array>
#include <tuple>

#include <fmt/core.h>

#include "connectors/infer/names.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using Spelling = TimeProfile::Spelling;
using Verdict = TimeProfile::Verdict;

constexpr std::size_t kRowsSampled = 1000;
constexpr model::Time kYear = 365 * model::kDay;

using Texts = std::vector<std::string>;

std::vector<Texts> sample_columns(const Survey& survey, CellTable& table) {
  std::vector<Texts> columns(survey.columns.size());
  while (columns.front().size() < kRowsSampled && table.next()) {
    for (std::size_t column = 0; column < columns.size(); ++column)
      std::ranges::move(table.joined(std::array{column}), std::back_inserter(columns[column]));
  }
  return columns;
}

std::optional<Verdict> verdict_on(const Texts& texts) {
  TimeProfile profile;
  std::size_t filled = 0;
  for (const std::string& text : texts) {
    if (text.empty()) continue;
    ++filled;
    profile.add(text);
  }
  const auto verdict = profile.verdict(true);
  return verdict && 2 * verdict->times >= filled ? verdict : std::nullopt;
}

// How sure it is that the column holds times; 0 if it does not.
int likelihood(const Verdict& verdict, const SurveyedColumn& column) {
  const bool named = suggests_time(column.title);
  if (verdict.spelling == Spelling::kDate) return 4;
  if (verdict.spelling == Spelling::kClock) return 2;
  if (verdict.spelling == Spelling::kDigits) return named || column.title.empty() ? 4 : 2;
  const bool recent = verdict.first > 20 * kYear && verdict.last < 100 * kYear;
  if (named) return recent ? 4 : 1;
  if (!verdict.rises) return 0;
  // A column that counts the rows from 0 or 1 rises too.
  if (!recent) return column.source.number == 1 && verdict.first > 1000 * model::kSecond ? 1 : 0;
  return column.title.empty() ? 3 : 0;
}

// Prices such as 5.55 read as times of day, and `T`, `AT&T` and `7203.T` are also stocks.
bool names_clock(std::string_view title) {
  return suggests_time(title) && (!mentions(title, {"t", "at"}) || mentions(title, {"time"}));
}

// The first column that gives a time of day to most of the dates.
std::optional<std::size_t> find_clock(const Survey& survey, const std::vector<Texts>& columns,
                                      std::size_t date, std::uint64_t dates) {
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const Texts& clocks = columns[column];
    const auto has_colon = [](const std::string& text) { return text.find(':') != std::string::npos; };
    if (column == date ||
        (!names_clock(survey.columns[column].title) && std::ranges::none_of(clocks, has_colon)))
      continue;
    Texts joined;
    for (std::size_t row = 0; row < clocks.size(); ++row) {
      if (!clocks[row].empty() && !columns[date][row].empty())
        joined.push_back(columns[date][row] + ' ' + clocks[row]);
    }
    if (const auto verdict = verdict_on(joined); verdict && 10 * verdict->times >= 9 * dates) return column;
  }
  return std::nullopt;
}

// A spreadsheet puts a time of day alone on its day zero, in 1899, 1900 or 1904.
bool has_date_and_clock(const Verdict& verdict) {
  const bool on_day_zero = verdict.last < -65 * kYear && verdict.last - verdict.first < model::kDay;
  return verdict.has_clock && verdict.spelling != Spelling::kClock && !on_day_zero;
}

std::string as_source(const SurveyedColumn& column) {
  if (column.source.number != 0) return std::to_string(column.source.number);
  return '"' + model::printable(column.source.name) + '"';
}

// Small numbers are read as seconds, and so lie in the early 1970s.
std::string settle_unit(const Verdict& verdict, Inference& inference, std::string& remark) {
  if (verdict.last > 3 * kYear) {
    inference.findings.push_back({"times", "numbers since 1970, whose size tells their unit"});
    return {};
  }
  const bool seconds = verdict.last <= model::kDay;
  remark = "a guess";
  inference.doubts.push_back(fmt::format(
      "the times are too small to count from 1970, and are taken as {} after the midnight of 1970-01-01\n"
      R"(hint: FORMAT "s", "ms", "us" or "ns" gives their unit; save a spreadsheet's day numbers as dates)",
      seconds ? "seconds" : "milliseconds"));
  return seconds ? "s" : "ms";
}

}  // namespace

std::vector<std::size_t> choose_time_columns(const Survey& survey, CellTable& table,
                                             std::vector<std::string>& doubts) {
  const std::vector<Texts> columns = sample_columns(survey, table);
  std::vector<std::optional<Verdict>> verdicts;
  std::ranges::transform(columns, std::back_inserter(verdicts), verdict_on);
  const auto rank = [&](std::size_t column) {
    const auto& verdict = verdicts[column];
    const int sure = verdict ? likelihood(*verdict, survey.columns[column]) : 0;
    if (sure == 0) return std::tuple(false, 0, false, false);
    const bool in_most_rows = 10 * (verdict->times + 1) >= 9 * columns[column].size();
    return std::tuple(in_most_rows, sure, suggests_time(survey.columns[column].title), verdict->has_clock);
  };
  std::size_t best = 0;
  for (std::size_t column = 1; column < columns.size(); ++column) {
    if (rank(column) > rank(best)) best = column;
  }
  if (std::get<1>(rank(best)) == 0) return {};
  const Verdict& verdict = *verdicts[best];
  const bool takes_clock =
      !verdict.has_clock && verdict.spelling != Spelling::kEpoch && verdict.spelling != Spelling::kClock;
  std::vector parts{best};
  if (takes_clock) {
    if (const auto clock = find_clock(survey, columns, best, verdict.times)) parts.push_back(*clock);
  }
  const std::string chosen = as_source(survey.columns[best]);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (std::ranges::count(parts, column) != 0 || columns[column] == columns[best] ||
        std::ranges::all_of(columns[column], &std::string::empty))
      continue;
    const auto& other = verdicts[column];
    const bool is_timely =
        suggests_time(survey.columns[column].title) || (other && other->spelling == Spelling::kClock);
    if (rank(column) == rank(best)) {
      doubts.push_back(
          fmt::format("the time is read from column {0}, which is a guess\nhint: FROM {1} fits too", chosen,
                      as_source(survey.columns[column])));
    } else if (parts.size() == 1 && !has_date_and_clock(verdict) && is_timely) {
      doubts.push_back(
          fmt::format("the time is read from column {} alone; column {} may hold a part of it, but cannot be "
                      "joined with it\n"
                      "hint: name both after FROM, with a FORMAT for their texts joined by a space",
                      chosen, as_source(survey.columns[column])));
    } else {
      continue;
    }
    break;
  }
  return parts;
}

std::string settle_time_format(const Verdict& verdict, Inference& inference, std::string& remark) {
  if (verdict.spelling == Spelling::kEpoch) return settle_unit(verdict, inference, remark);
  std::string text = verdict.spelling == Spelling::kClock ? "times of day, put on 1970-01-01"
                     : verdict.has_clock                  ? "dates with times of day"
                                                          : "dates";
  if (verdict.order != Choice::kOpen)
    text += verdict.order == Choice::kDayFirst ? ", day first" : ", month first";
  text += verdict.has_offset ? "; they give their offset from UTC" : "; in UTC, unless a ZONE is added";
  inference.findings.push_back({"times", text});
  return verdict.format;
}

}  // namespace semcep::connectors
