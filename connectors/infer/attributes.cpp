#include "connectors/infer/attributes.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "connectors/cells/encoding.h"
#include "connectors/cells/number_text.h"
#include "connectors/infer/column_profile.h"
#include "connectors/infer/event_time.h"
#include "connectors/infer/names.h"
#include "model/text.h"
#include "model/unicode.h"

namespace semcep::connectors {
namespace {

using model::AttributeType;

// The separator and the year that all dates of a column share, if they are spelled like `25/01/2024`.
class DateShape {
 public:
  void add(std::string_view text) {
    if (!is_shared_ || means_missing(text)) return;
    const auto take_digits = [&] {
      const std::size_t count = std::ranges::find_if_not(text, model::is_digit) - text.begin();
      text.remove_prefix(count);
      return count;
    };
    is_shared_ = false;
    if (take_digits() > 2 || text.find_first_of("/.- ") != 0) return;
    const char separator = text.front();
    text.remove_prefix(1);
    if (take_digits() == 0 || !text.starts_with(separator)) return;
    text.remove_prefix(1);
    const std::size_t year_digits = take_digits();
    const std::pair shape(separator, year_digits == 4 ? 'Y' : 'y');
    is_shared_ = year_digits != 0 && shape == shape_.value_or(shape);
    shape_ = shape;
  }

  // Empty if no one FORMAT reads them all.
  [[nodiscard]] std::string format(Choice order) const {
    if (!is_shared_ || !shape_ || order == Choice::kOpen) return {};
    const bool day_first = order == Choice::kDayFirst;
    return fmt::format("%{0}{2}%{1}{2}%{3}", day_first ? 'd' : 'm', day_first ? 'm' : 'd', shape_->first,
                       shape_->second);
  }

 private:
  std::optional<std::pair<char, char>> shape_;
  bool is_shared_ = true;
};

// What the cells of all files have shown.
struct Profiles {
  explicit Profiles(std::size_t count) : columns(count), shapes(count), uses(count) {}

  std::vector<std::size_t> time_columns;
  TimeProfile time;
  std::vector<ColumnProfile> columns;  // in the rows that have a time
  std::vector<DateShape> shapes;
  DateShape time_shape;
  std::uint64_t events = 0;
  std::vector<std::uint64_t> uses;              // how many events have the column
  std::set<std::vector<std::size_t>> timeless;  // the columns of records that have no time
  bool has_several_files = false;
  PointHabit habit = PointHabit::kDecimal;
  bool is_utf8 = true;
};

void add_chunk(CellTable& table, Profiles& profiles) {
  enum class Row : std::uint8_t { kEvent, kTimeless, kOther };
  std::vector<Row> rows(table.rows(), Row::kOther);
  const std::vector<std::string> times = table.joined(profiles.time_columns);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (profiles.time_columns.empty() ? !table.is_excused(row)
                                      : !times[row].empty() && profiles.time.add(times[row])) {
      rows[row] = Row::kEvent;
      ++profiles.events;
      profiles.time_shape.add(times[row]);
    } else if (times[row].empty()) {
      rows[row] = Row::kTimeless;
    }
  }
  std::map<std::size_t, std::vector<std::size_t>> timeless;
  for (std::size_t column = 0; column < profiles.columns.size(); ++column) {
    if (std::ranges::count(profiles.time_columns, column) != 0) continue;
    const auto cells = table.cells(column);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (cells[row].kind == Cell::Kind::kAbsent) continue;
      if (rows[row] == Row::kTimeless) timeless[row].push_back(column);
      if (rows[row] != Row::kEvent) continue;
      profiles.columns[column].add(cells[row], table.line_of(row));
      profiles.shapes[column].add(model::trimmed(cells[row].text()));
      ++profiles.uses[column];
    }
  }
  constexpr std::size_t kMostKindsOfRecords = 1000;
  for (auto& [row, columns] : timeless) {
    if (profiles.timeless.size() < kMostKindsOfRecords) profiles.timeless.insert(std::move(columns));
  }
  profiles.is_utf8 &= is_utf8(table.text());
}

Profiles profile(const std::vector<std::string>& files, const Survey& survey, Inference& inference) {
  Profiles profiles(survey.columns.size());
  profiles.has_several_files = files.size() > 1;
  profiles.habit = CellTable(files.front(), survey).habit();
  // The first files may have no rows.
  for (auto file = files.begin(); file != files.end() && profiles.time_columns.empty(); ++file) {
    CellTable start(*file, survey);
    profiles.time_columns = choose_time_columns(survey, start, inference.doubts);
  }
  for (const std::string& file : files) {
    for (CellTable table(file, survey); table.next();) add_chunk(table, profiles);
  }
  return profiles;
}

std::string_view last_key(std::string_view path) { return path.substr(path.rfind('.') + 1); }

// A record without a time that has most of the events' usual keys is a faulty event, and no control message.
std::set<std::size_t> keys_of_control_messages(const Profiles& profiles) {
  const auto is_usual = [&](std::uint64_t uses) { return 2 * uses > profiles.events; };
  const auto usual = std::ranges::count_if(profiles.uses, is_usual);
  std::set<std::size_t> keys;
  for (const auto& record : profiles.timeless) {
    const auto shared =
        std::ranges::count_if(record, [&](std::size_t key) { return is_usual(profiles.uses[key]); });
    if (2 * shared <= usual) keys.insert(record.begin(), record.end());
  }
  return keys;
}

bool names_code(std::string_view title) {
  const std::string name = plain_name(title);
  return mentions(name.substr(name.rfind('_') + 1),
                  {"symbol", "sym", "ticker", "code", "isin", "cusip", "sedol", "wkn", "ric"});
}

bool names_count(std::string_view title) {
  return mentions(title, {"volume", "vol", "size", "quantity", "qty", "count", "shares", "trades", "volumen",
                          "volym", "anzahl"});
}

class Declarer {
 public:
  Declarer(const Survey& survey, const Profiles& profiles, Inference& inference)
      : survey_(survey), profiles_(profiles), inference_(inference) {
    if (survey.is_json && !profiles.time_columns.empty()) control_keys_ = keys_of_control_messages(profiles);
    for (std::size_t column = 0; column < survey.columns.size(); ++column) {
      const std::string& title = survey.columns[column].title;
      ++titles_[model::case_folded(title)];
      ++last_keys_[plain_name(last_key(title))];
      const NumberProfile* numbers = profiles.columns[column].numbers();
      if (numbers == nullptr || is_left_out(column) || names_code(title)) continue;
      may_group_with_points_ |=
          names_count(title) && numbers->comma.fits && numbers->comma.whole && !numbers->point.whole;
      shows_point_ |= !numbers->comma.fits;
      shows_comma_ |= !numbers->point.fits;
    }
  }

  void declare() {
    if (const auto verdict = profiles_.time.verdict(prefers_day_first())) {
      declare_time(*verdict);
    } else {
      inference_.doubts.emplace_back("no column holds times, so events take the time at which they are read");
    }
    std::vector<std::string> left_out;
    for (std::size_t column = 0; column < survey_.columns.size(); ++column) {
      if (std::ranges::count(profiles_.time_columns, column) != 0) continue;
      const std::string& title = survey_.columns[column].title;
      if (is_left_out(column)) {
        left_out.push_back(title);
      } else if (!title.empty() || !profiles_.columns[column].is_empty()) {
        declare_column(column);
      }
    }
    if (shows_point_ != shows_comma_)
      inference_.findings.push_back(
          {"numbers", shows_comma_ ? "with a decimal comma" : "with a decimal point"});
    if (left_out.empty()) return;
    inference_.findings.push_back(
        {"left out", model::printable(fmt::format("keys of control messages, or with objects for values: {}",
                                                  fmt::join(left_out, ", ")),
                                      300)});
  }

 private:
  [[nodiscard]] bool prefers_day_first() const {
    return shows_comma_ || profiles_.habit == PointHabit::kGroups;
  }

  // A record with a declared key and no time would be a reject.
  [[nodiscard]] bool is_left_out(std::size_t column) const {
    return control_keys_.contains(column) || profiles_.columns[column].has_structure();
  }

  void add(model::Attribute attribute, std::string remark) {
    attribute.name = unused_name(attribute.name, names_);
    // Of titles that differ in case alone, the exact spelling wins.
    const model::InputColumn& source = attribute.from.front();
    if (attribute.from.size() == 1 && source.number == 0 &&
        (source.name == attribute.name ||
         (model::case_folded(source.name) == attribute.name && titles_[attribute.name] == 1))) {
      attribute.from.clear();
    }
    inference_.schema.attributes.push_back(std::move(attribute));
    inference_.remarks.push_back(std::move(remark));
  }

  void doubt_order(const std::string& name, const TimeProfile::Verdict& verdict, std::string& remark) {
    if (verdict.other_format.empty()) return;
    remark = fmt::format(R"(a guess: it may be "{}")", verdict.other_format);
    inference_.doubts.push_back(fmt::format(
        "no date of '{}' tells the order of its parts, so FORMAT \"{}\" is a guess\nhint: \"{}\" fits too",
        name, verdict.format, verdict.other_format));
  }

  // A run settles the order in each file anew, and not every file may tell it.
  void fix_order(const DateShape& shape, Choice order, model::Attribute& attribute) const {
    if (profiles_.has_several_files && attribute.format.empty()) attribute.format = shape.format(order);
  }

  void declare_time(const TimeProfile::Verdict& verdict) {
    model::Attribute attribute{.name = "time", .type = AttributeType::kTimestamp};
    for (const std::size_t column : profiles_.time_columns)
      attribute.from.push_back(survey_.columns[column].source);
    std::string remark;
    attribute.format = settle_time_format(verdict, inference_, remark);
    fix_order(profiles_.time_shape, verdict.order, attribute);
    doubt_order(attribute.name, verdict, remark);
    inference_.schema.time_attribute = 0;
    add(std::move(attribute), std::move(remark));
  }

  [[nodiscard]] std::string name_of(std::size_t column) {
    const std::string& title = survey_.columns[column].title;
    std::string name = plain_name(survey_.is_json ? last_key(title) : title);
    if (survey_.is_json && last_keys_[name] > 1) name = plain_name(title);
    return name.empty() ? fmt::format("column{}", column + 1) : name;
  }

  void declare_column(std::size_t column) {
    const ColumnProfile& profile = profiles_.columns[column];
    model::Attribute attribute{.name = name_of(column), .from = {survey_.columns[column].source}};
    std::string remark;
    // The first TIMESTAMP would become the event's time.
    const auto times = inference_.schema.time_attribute ? profile.times(prefers_day_first()) : std::nullopt;
    const NumberProfile* numbers = profile.numbers();
    if (numbers != nullptr && names_code(survey_.columns[column].title)) {
      remark = "it is named like a code";
    } else if (numbers != nullptr) {
      make_number(*numbers, attribute, remark);
    } else if (times) {
      attribute.type = AttributeType::kTimestamp;
      attribute.format = times->format;
      fix_order(profiles_.shapes[column], times->order, attribute);
      doubt_order(attribute.name, *times, remark);
    } else if (profile.holds_booleans()) {
      attribute.type = AttributeType::kBoolean;
    } else if (profile.holds_iris()) {
      attribute.type = AttributeType::kIri;
    } else {
      remark = profile.why_text();
    }
    add(std::move(attribute), std::move(remark));
  }

  void make_number(const NumberProfile& numbers, model::Attribute& attribute, std::string& remark) {
    const bool counts = names_count(attribute.name);
    const bool measures =
        mentions(attribute.name, {"price", "open", "high", "low", "close", "bid", "ask", "last", "rate"});
    const bool two_ways = numbers.point.fits && numbers.comma.fits && numbers.has_text_mark;
    const bool told = shows_point_ != shows_comma_;
    const bool has_semicolons = profiles_.habit == PointHabit::kGroups;
    const bool likely_comma = told ? shows_comma_ : has_semicolons && (numbers.has_comma || counts);
    const bool comma = !numbers.point.fits || (two_ways && likely_comma);
    const NumberProfile::UnderMark& found = comma ? numbers.comma : numbers.point;
    const bool whole = found.whole && (counts || (!found.shows_fraction && !measures));
    attribute.type = whole ? AttributeType::kInteger : AttributeType::kDouble;

    const bool is_plain_fraction =
        !numbers.has_comma && !whole && profiles_.habit == PointHabit::kDecimal && !may_group_with_points_;
    const bool guessed = two_ways && !told && !is_plain_fraction;
    const bool may_differ = profiles_.has_several_files || (shows_point_ && shows_comma_);
    if (guessed || (numbers.has_text_mark && may_differ) || (two_ways && comma))
      attribute.format = comma ? "1.234,5" : "1,234.5";
    if (!guessed) return;
    const std::string_view other = comma ? "1,234.5" : "1.234,5";
    remark = fmt::format(R"(a guess: it may be "{}")", other);
    inference_.doubts.push_back(fmt::format(
        "no number of '{}' shows its decimal mark, so FORMAT \"{}\" is a guess\nhint: \"{}\" fits too",
        attribute.name, attribute.format, other));
  }

  const Survey& survey_;
  const Profiles& profiles_;
  Inference& inference_;
  std::map<std::string, int> titles_;     // how often each comes, in any case
  std::map<std::string, int> last_keys_;  // the same, for the ends of paths
  std::vector<std::string> names_;
  std::set<std::size_t> control_keys_;
  bool may_group_with_points_ = false;  // a count such as `1.200` is whole only so
  bool shows_point_ = false;
  bool shows_comma_ = false;
};

}  // namespace

void infer_attributes(const std::vector<std::string>& files, const Survey& survey, Inference& inference) {
  const Profiles profiles = profile(files, survey, inference);
  if (!profiles.is_utf8)
    std::ranges::find(inference.findings, "encoding", &Finding::topic)->text = "Windows-1252 (Latin-1)";
  Declarer(survey, profiles, inference).declare();
}

}  // namespace semcep::connectors
