#include "connectors/cells/date_text.h"

#include <algorithm>
#include <array>

#include "connectors/cells/month_names.h"
#include "connectors/cells/time_zone.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using model::is_digit;

constexpr std::string_view kOrderHint =
    R"(add a FORMAT to the attribute: "%d/%m/%Y" has the day first, "%m/%d/%Y" the month; " %H:%M:%S" adds a time)";
constexpr Problem kNoTime{"is not a time",
                          R"(describe its spelling with a FORMAT, such as "%d/%m/%Y %H:%M")"};
constexpr Problem kNoDate{"has no date",
                          R"(join two columns with FROM "Date" "Time", or add FORMAT "%H:%M:%S")"};
constexpr Problem kOtherOrder{"does not have day and month in the order of the other rows", kOrderHint};
constexpr Problem kUnclearOrder{"may have the day or the month first, and no other row tells", kOrderHint,
                                true};
constexpr Problem kUnclearYear{"may have the year first or last",
                               R"(add a FORMAT to the attribute, such as "%y-%m-%d" or "%d-%m-%y")", true};

constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};

bool is_letter(char c) { return model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z'; }

// As POSIX has it.
int full_year(int two_digits) { return two_digits + (two_digits < 69 ? 2000 : 1900); }

// The rest of a text. Whatever fails to be taken stays in it.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : text_(text) {}

  [[nodiscard]] bool done() const { return text_.empty(); }
  [[nodiscard]] std::size_t digits_ahead() const {
    return std::ranges::find_if_not(text_, is_digit) - text_.begin();
  }

  // Returns the character, or 0.
  char take_one_of(std::string_view choices) {
    if (done() || std::ranges::find(choices, text_.front()) == choices.end()) return 0;
    const char taken = text_.front();
    text_.remove_prefix(1);
    return taken;
  }
  void skip(std::string_view choices) {
    while (take_one_of(choices) != 0) {
    }
  }
  void skip_spaces() {
    while (take_one_of(" \t") != 0 || take_word("\u202F") || take_word("\u00A0")) {
    }
  }
  bool take_word(std::string_view word) {
    if (!model::equal_ignoring_case(text_.substr(0, word.size()), word)) return false;
    text_.remove_prefix(word.size());
    return true;
  }

  bool take_number(std::size_t fewest, std::size_t most, int& number) {
    const std::size_t count = std::min(digits_ahead(), most);
    if (count < fewest) return false;
    number = 0;
    for (const char digit : text_.substr(0, count)) number = number * 10 + (digit - '0');
    text_.remove_prefix(count);
    return true;
  }

  // Digits finer than nanoseconds are cut off.
  bool take_fraction(int& nanoseconds) {
    const std::size_t count = digits_ahead();
    if (!take_number(1, 9, nanoseconds)) return false;
    for (std::size_t place = count; place < 9; ++place) nanoseconds *= 10;
    text_.remove_prefix(digits_ahead());
    return true;
  }

  // Three letters or more of an English name.
  bool take_weekday() {
    const std::string_view word(text_.begin(), std::ranges::find_if_not(text_, is_letter));
    return word.size() >= 3 &&
           std::ranges::any_of(kWeekdays,
                               [&](std::string_view name) {
                                 return model::equal_ignoring_case(name.substr(0, word.size()), word);
                               }) &&
           take_word(word);
  }

  bool take_month_name(int& month) {
    const auto is_in_word = [](char c) { return is_letter(c) || static_cast<unsigned char>(c) >= 0x80; };
    const std::string_view word(text_.begin(), std::ranges::find_if_not(text_, is_in_word));
    const int found = month_named(word);
    if (found != 0) month = found;
    return found != 0 && take_word(word);
  }

  bool take_any(std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [this](std::string_view word) { return take_word(word); });
  }
  void skip_ordinal() { take_any({"st", "nd", "rd", "th"}); }

  // After an offset, Go, JavaScript and Java repeat the zone: ` CEST`, ` (Central Time)`, `[Europe/Paris]`.
  void skip_name_of_zone() {
    skip_spaces();
    const bool bracketed =
        (text_.starts_with('(') && text_.ends_with(')')) || (text_.starts_with('[') && text_.ends_with(']'));
    const bool abbreviated = text_.size() >= 3 && text_.size() <= 5 && std::ranges::all_of(text_, is_letter);
    if (bracketed || abbreviated) text_ = {};
  }

  // False if it says AM or PM of an hour that has none.
  bool take_half_of_day(int& hour) {
    const bool morning = take_any({"am", "a.m.", "a. m."});
    if (!morning && !take_any({"pm", "p.m.", "p. m."})) return true;
    if (hour > 12) return false;
    hour = hour % 12 + (morning ? 0 : 12);
    return true;
  }

  bool take_offset(std::optional<int>& offset) {
    const std::string_view word = text_.substr(0, text_.find_first_of(" ["));
    const auto found = word.empty() ? std::nullopt : parse_utc_offset(word);
    if (!found) return false;
    offset = found;
    text_.remove_prefix(word.size());
    return true;
  }

 private:
  std::string_view text_;
};

bool take_year(Cursor& text, int& year) {
  const std::size_t digits = text.digits_ahead();
  if ((digits != 2 && digits != 4) || !text.take_number(2, 4, year)) return false;
  if (digits == 2) year = full_year(year);
  return true;
}

bool take_compact_date(Cursor& text, CivilTime& time) {
  return text.take_number(4, 4, time.year) && text.take_number(2, 2, time.month) &&
         text.take_number(2, 2, time.day);
}

// `930`, `0930`, `93000`, `093000` or `093000250`
bool take_compact_clock(Cursor& text, CivilTime& time) {
  const std::size_t digits = text.digits_ahead();
  if (digits < 3 || digits == 7 || digits > 9) return false;
  if (Cursor(text).take_one_of("0") == 0) time.bare_clock = digits;
  const std::size_t after_hour = digits <= 4 ? 2 : digits <= 6 ? 4 : 7;
  text.take_number(1, digits - after_hour, time.hour);
  text.take_number(2, 2, time.minute);
  if (text.take_number(2, 2, time.second) && (digits > 6 || text.take_one_of(".,") != 0)) {
    return text.take_fraction(time.nanosecond);
  }
  return true;
}

// `9 PM`
bool take_bare_hour(Cursor& text, CivilTime& time) {
  text.skip_spaces();
  return Cursor(text).take_one_of("aApP") != 0 && text.take_half_of_day(time.hour);
}

bool take_clock(Cursor& text, CivilTime& time) {
  const std::size_t digits = text.digits_ahead();
  if (digits > 2) return take_compact_clock(text, time);
  if (!text.take_number(1, 2, time.hour)) return false;
  const char mark = text.take_one_of(":.");
  if (mark == 0) return take_bare_hour(text, time) || (digits == 1 && time.hour == 0);
  if (!text.take_number(2, 2, time.minute)) return false;
  if (text.take_one_of({&mark, 1}) != 0) {
    if (!text.take_number(2, 2, time.second)) return false;
    if (text.take_one_of(".,") != 0 && !text.take_fraction(time.nanosecond)) return false;
  } else if (mark == '.' && digits == 1 && time.hour == 0) {
    return false;  // it may be a share of the day
  }
  text.skip_spaces();
  return text.take_half_of_day(time.hour);
}

// `time` holds the first number as the day and the second as the month.
const Problem* settle_order(CivilTime& time, char separator, Convention& order, std::size_t row) {
  if (time.day == time.month) return nullptr;
  if (std::min(time.day, time.month) > 12 || std::min(time.day, time.month) == 0 ||
      std::max(time.day, time.month) > 31) {
    return &kNoTime;
  }
  Choice choice = time.month > 12 ? Choice::kMonthFirst : Choice::kDayFirst;
  if (time.day > 12 || time.month > 12) {
    if (!order.witness(choice, row)) return &kOtherOrder;
  } else if (separator == '.') {  // those who write dots put the day first
    if (!order.witness(choice, row)) choice = Choice::kMonthFirst;
  } else {
    choice = order.ask();
    if (choice == Choice::kOpen || choice == Choice::kUntold) return &kUnclearOrder;
  }
  if (choice == Choice::kMonthFirst) std::swap(time.day, time.month);
  return nullptr;
}

// `May 27, 2014`, `May 2014`, or `May 27 09:30:00 UTC 2014` as date(1) writes it, after the month.
bool take_day_and_year(Cursor& text, CivilTime& time) {
  text.skip(" .-/");
  if (text.digits_ahead() > 2) return text.digits_ahead() == 4 && take_year(text, time.year) && text.done();
  if (!text.take_number(1, 2, time.day)) return false;
  text.skip_ordinal();
  text.skip(" ,-/");
  Cursor ahead = text;
  ahead.skip("0123456789");
  if (ahead.take_one_of(":") != 0) {
    if (!take_clock(text, time)) return false;
    text.take_offset(time.offset);
    text.skip_spaces();
  }
  return take_year(text, time.year);
}

// `2014-05-27`, `2014. 5. 27.`, `2014年5月27日`, or `2014-05` for its first day.
bool take_date_from_year(Cursor& text, CivilTime& time) {
  text.take_number(4, 4, time.year);
  const char separator = text.take_one_of("-/. ");
  if (separator == 0 && !text.take_any({"年", "년"})) return false;
  text.skip(" ");
  if (!text.take_number(1, 2, time.month) && !text.take_month_name(time.month)) return false;
  if (text.done()) return separator != ' ';
  if (separator != 0 ? text.take_one_of({&separator, 1}) == 0 : !text.take_any({"月", "월"})) return false;
  text.skip(" ");
  if (!text.take_number(1, 2, time.day)) return false;
  if (separator == '.' || separator == 0) text.take_any({".", "日", "일"});
  return true;
}

// `May 2014` in `27 May 2014` or `27 de mayo de 2014`.
bool take_month_and_year(Cursor& text, CivilTime& time) {
  Cursor ahead = text;
  ahead.take_any({"de ", "of "});
  if (!ahead.take_month_name(time.month)) return false;
  ahead.skip(" ,.-/");
  ahead.take_word("de ");
  if (!take_year(ahead, time.year)) return false;
  text = ahead;
  return true;
}

const Problem* take_date(Cursor& text, CivilTime& time, Convention& order, std::size_t row) {
  const auto verdict = [](bool good) { return good ? nullptr : &kNoTime; };
  const std::size_t digits = text.digits_ahead();
  if (digits == 0) return verdict(text.take_month_name(time.month) && take_day_and_year(text, time));
  if (digits == 8) return verdict(take_compact_date(text, time));
  if (digits == 4) return verdict(take_date_from_year(text, time));
  if (digits > 2) return &kNoTime;
  text.take_number(1, 2, time.day);
  text.skip_ordinal();
  const char separator = text.take_one_of("-/. :");
  if (separator == ':') return &kNoDate;
  text.skip_spaces();
  if (text.digits_ahead() == 0) return verdict(take_month_and_year(text, time));
  if (!text.take_number(1, 2, time.month) || text.take_one_of({&separator, 1}) == 0) return &kNoTime;
  text.skip_spaces();
  const bool has_short_year = text.digits_ahead() == 2;
  if (separator == '-' && has_short_year) return &kUnclearYear;
  if (!take_year(text, time.year)) return &kNoTime;
  const bool may_start_with_year =
      has_short_year && time.month <= 12 && time.year > 2000 && time.year <= 2031;
  if (may_start_with_year && order.settled() == Choice::kDayFirst) order.doubt();
  return settle_order(time, separator, order, row);
}

bool take_formatted(Cursor& text, std::string_view format, CivilTime& time);

constexpr std::string_view kDirectives = "YymdebBhaAHIMSfpzZFTRD%";

// With their fraction, unless the `rest` of the format goes on with a mark.
bool take_seconds(Cursor& text, std::size_t fewest, std::string_view rest, CivilTime& time) {
  if (!text.take_number(fewest, 2, time.second)) return false;
  return rest.find_first_of(".,") == 0 || text.take_one_of(".,") == 0 || text.take_fraction(time.nanosecond);
}

bool starts_with_number(std::string_view format) {
  return format.size() >= 2 && format[0] == '%' &&
         std::string_view("YymdeHIMS").find(format[1]) != std::string_view::npos;
}

// For the directive whose `%` is at `at`.
bool take_directive(Cursor& text, std::string_view format, std::size_t at, CivilTime& time) {
  const std::string_view rest = format.substr(at + 2);
  // Numbers that touch can be told apart only if they keep their leading zeros.
  const std::size_t fewest =
      starts_with_number(rest) || (at >= 2 && starts_with_number(format.substr(at - 2))) ? 2 : 1;
  switch (format[at + 1]) {
    case 'Y': return text.take_number(4, 4, time.year);
    case 'y':
      if (!text.take_number(2, 2, time.year)) return false;
      time.year = full_year(time.year);
      return true;
    case 'm': return text.take_number(fewest, 2, time.month);
    case 'd':
    case 'e': return text.take_number(fewest, 2, time.day);
    case 'b':
    case 'B':
    case 'h': return text.take_month_name(time.month);
    case 'a':
    case 'A': return text.take_weekday();
    case 'H':
    case 'I': return text.take_number(fewest, 2, time.hour);
    case 'M': return text.take_number(fewest, 2, time.minute);
    case 'S': return take_seconds(text, fewest, rest, time);
    case 'f': return text.take_fraction(time.nanosecond);
    case 'p': return text.take_half_of_day(time.hour);
    case 'z':
    case 'Z': return text.take_offset(time.offset);
    case 'F': return take_formatted(text, "%Y-%m-%d", time);
    case 'T': return take_formatted(text, "%H:%M:", time) && take_seconds(text, 1, rest, time);
    case 'R': return take_formatted(text, "%H:%M", time);
    case 'D': return take_formatted(text, "%m/%d/%y", time);
    default: return text.take_one_of("%") != 0;
  }
}

bool take_formatted(Cursor& text, std::string_view format, CivilTime& time) {
  for (std::size_t at = 0; at < format.size(); ++at) {
    if (format[at] == ' ') {
      text.skip_spaces();
    } else if (format[at] == '%') {
      if (!take_directive(text, format, at++, time)) return false;
    } else if (!text.take_word(format.substr(at, 1))) {
      return false;
    }
  }
  return true;
}

// What may follow a date: a time of day, and an offset.
bool take_rest(Cursor& text, CivilTime& time) {
  if (text.done()) return true;
  if (text.take_one_of("Tt_ ,-:") == 0) return text.take_offset(time.offset) && text.done();
  text.skip_spaces();
  text.take_word("at ");
  if (text.digits_ahead() != 0 && !take_clock(text, time)) return false;
  text.skip_spaces();
  if (text.take_offset(time.offset)) text.skip_name_of_zone();
  return text.done();
}

}  // namespace

Reading<CivilTime> read_civil_time(std::string_view spelling, Convention& order, std::size_t row) {
  Cursor text(spelling);
  CivilTime time;
  if (text.take_weekday()) text.skip(" ,.");
  if (const Problem* problem = take_date(text, time, order, row)) return problem;
  return take_rest(text, time) ? Reading(time) : &kNoTime;
}

std::optional<CivilTime> read_compact_time(std::string_view digits) {
  const std::size_t size = digits.size();
  if (size != 8 && size != 12 && size != 14 && size != 17) return std::nullopt;
  Cursor text(digits);
  CivilTime time;
  if (!take_compact_date(text, time) || !(text.done() || take_compact_clock(text, time))) return std::nullopt;
  const bool plausible = time.year >= 1900 && time.year < 2100 && time.month >= 1 && time.month <= 12 &&
                         time.day >= 1 && time.day <= 31 && time.hour <= 24 && time.minute < 60;
  return plausible ? std::optional(time) : std::nullopt;
}

std::optional<CivilTime> read_formatted_time(std::string_view spelling, std::string_view format) {
  Cursor text(spelling);
  CivilTime time;
  if (!take_formatted(text, format, time)) return std::nullopt;
  // A format that describes only the date leaves the time of day to be recognised.
  const auto has = [&](std::string_view directive) {
    return format.find(directive) != std::string_view::npos;
  };
  const bool whole =
      text.done() || (!has("%H") && !has("%I") && !has("%T") && !has("%R") && take_rest(text, time));
  return whole ? std::optional(time) : std::nullopt;
}

std::optional<std::string_view> unknown_directive(std::string_view format) {
  for (std::size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%', at + 2)) {
    if (at + 1 == format.size() || kDirectives.find(format[at + 1]) == std::string_view::npos) {
      return format.substr(at, 2);
    }
  }
  return std::nullopt;
}

}  // namespace semcep::connectors
