// Each line is a time or a duration. A first line with a `%` is the FORMAT of the others.
#include "model/time.h"

#include <vector>

#include "connectors/cells/time_reader.h"
#include "model/diagnostic.h"
#include "tests/fuzz/target.h"

namespace semcep::tests {
namespace {

// Each in memory of its own, so that ASan sees a read past its end.
std::vector<std::vector<char>> lines_of(std::string_view text) {
  std::vector<std::vector<char>> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!line.empty()) lines.emplace_back(line.begin(), line.end());
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return lines;
}

void check_time(model::Time time) {
  require(model::parse_date_time(model::format_time(time)) == time, "a time is read as it was written");
}

void check_literal(std::string_view text) {
  if (const auto time = model::parse_date_time(text)) check_time(*time);
  if (const auto span = model::parse_iso_duration(text)) {
    require(model::parse_iso_duration(model::format_iso_duration(*span)) == span,
            "an ISO duration is read as it was written");
  }
  if (const auto span = model::parse_duration(text); span && *span >= 0)
    require(model::parse_duration(model::format_duration(*span)) == span,
            "a duration is read as it was written");
}

void check_cell(std::string_view text, connectors::TimeReader& reader, connectors::Choice day_order) {
  model::Time quickly = 0;
  const bool is_quick = reader.is_in_last_minute(text, quickly);
  connectors::Convention order(day_order);
  connectors::Convention digits;
  const auto reading = reader.read(text, order, digits, 0);
  if (reading.problem == nullptr) check_time(reading.value);
  require(!is_quick || (reading.problem == nullptr && reading.value == quickly),
          "the short cut agrees with the full reading");
}

}  // namespace

void fuzz(std::string_view input) {
  const auto lines = lines_of(input);
  for (const auto& line : lines) check_literal({line.data(), line.size()});

  const std::string_view first = input.substr(0, input.find('\n'));
  const std::string format(first.find('%') == std::string_view::npos ? "" : first);
  using enum connectors::Choice;
  for (const auto& [zone, day_order] : {std::pair("", kDayFirst), std::pair("Australia/Lord_Howe", kOpen)}) {
    try {
      connectors::TimeReader reader({.name = "time", .format = format, .zone = zone});
      for (const auto& line : lines) check_cell({line.data(), line.size()}, reader, day_order);
    } catch (const model::UsageError&) {
      require(!format.empty(), "only a FORMAT is refused");
    }
  }
}

}  // namespace semcep::tests
