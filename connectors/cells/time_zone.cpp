#include "connectors/cells/time_zone.h"

#include <algorithm>
#include <array>
#include <vector>

#include <date/tz.h>

#include "model/diagnostic.h"
#include "model/lexical.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr int kSecondsPerHour = 3600;
constexpr std::int64_t kSecondsPerDay = 24 * kSecondsPerHour;

constexpr std::string_view kOffsetHint =
    R"(write the offset in the data, or give a fixed one: ZONE "-05:00")";
constexpr Problem kSkipped{"does not exist in its ZONE, whose clocks skipped that hour", kOffsetHint};
constexpr Problem kRepeated{"happened twice in its ZONE, whose clocks were set back", kOffsetHint};

constexpr std::array<std::pair<std::string_view, int>, 16> kAbbreviations{{{"Z", 0},
                                                                           {"UTC", 0},
                                                                           {"GMT", 0},
                                                                           {"EST", -5},
                                                                           {"EDT", -4},
                                                                           {"CDT", -5},
                                                                           {"MST", -7},
                                                                           {"MDT", -6},
                                                                           {"PST", -8},
                                                                           {"PDT", -7},
                                                                           {"CET", 1},
                                                                           {"CEST", 2},
                                                                           {"EET", 2},
                                                                           {"EEST", 3},
                                                                           {"HKT", 8},
                                                                           {"JST", 9}}};

// The system's tables end in 2037. A later year keeps the rules of the last one with the same calendar.
std::int64_t within_tables(std::int64_t local) {
  constexpr date::year kLastYear{2037};
  const auto new_year = [](date::year year) { return date::sys_days(year / 1 / 1); };
  const date::year year = date::year_month_day(date::sys_days(date::days(local / kSecondsPerDay))).year();
  if (year <= kLastYear) return local;
  date::year twin = kLastYear;
  while (twin.is_leap() != year.is_leap() || date::weekday(new_year(twin)) != date::weekday(new_year(year)))
    --twin;
  return local - (new_year(year) - new_year(twin)).count() * kSecondsPerDay;
}

const date::time_zone* find_zone(const std::string& name) {
  const auto& zones = date::get_tzdb().zones;
  const auto found = std::ranges::find_if(
      zones, [&](const date::time_zone& zone) { return model::equal_ignoring_case(zone.name(), name); });
  return found == zones.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_zone(const std::string& name) {
  std::vector<std::string> names;
  for (const date::time_zone& zone : date::get_tzdb().zones) names.push_back(zone.name());
  const auto near = model::closest_name(name, names);
  throw model::UsageError("unknown time zone '" + model::printable(name) + "'",
                          near ? "did you mean \"" + *near + "\"?"
                               : R"(use a name such as "America/New_York", or an offset such as "-05:00")");
}

}  // namespace

std::optional<int> parse_utc_offset(std::string_view text) {
  for (const auto& [name, hours] : kAbbreviations) {
    if (model::equal_ignoring_case(name, text)) return hours * kSecondsPerHour;
  }
  if (text.starts_with("UTC") || text.starts_with("GMT")) text.remove_prefix(3);
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  std::string digits(text.substr(1));
  if (digits.size() > 3 && digits[digits.size() - 3] == ':') digits.erase(digits.size() - 3, 1);
  if (digits.empty() || digits.size() > 4 || !std::ranges::all_of(digits, model::is_digit))
    return std::nullopt;
  const int clock = static_cast<int>(*model::parse_integer(digits)) * (digits.size() <= 2 ? 100 : 1);
  if (clock > 1400 || clock % 100 > 59) return std::nullopt;
  return (text.front() == '-' ? -1 : 1) * (clock / 100 * kSecondsPerHour + clock % 100 * 60);
}

TimeZone::TimeZone(const std::string& name) {
  if (name.empty()) return;
  // The tables come first: as a ZONE, "CET" has summer time.
  zone_ = find_zone(name);
  if (zone_ != nullptr) return;
  const auto offset = parse_utc_offset(name);
  if (!offset) refuse_zone(name);
  offset_ = *offset;
}

Reading<int> TimeZone::offset_at(std::int64_t local) {
  if (zone_ == nullptr) return offset_;
  local = within_tables(local);
  if (local >= valid_from_ && local < valid_until_) return offset_;
  const date::local_info info = zone_->get_info(date::local_seconds(std::chrono::seconds(local)));
  if (info.result == date::local_info::nonexistent) return &kSkipped;
  if (info.result == date::local_info::ambiguous) return &kRepeated;
  // Within two days of a change of clocks, each time is looked up.
  valid_from_ = info.first.begin.time_since_epoch().count() + 2 * kSecondsPerDay;
  valid_until_ =
      std::min(info.first.end.time_since_epoch().count(), local + 366 * kSecondsPerDay) - 2 * kSecondsPerDay;
  offset_ = static_cast<int>(info.first.offset.count());
  return offset_;
}

}  // namespace semcep::connectors
