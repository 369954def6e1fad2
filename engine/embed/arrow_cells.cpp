#include "engine/embed/arrow_cells.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "engine/embed/arrow_column.h"
#include "model/diagnostic.h"
#include "model/lexical.h"

namespace semcep::engine {
namespace {

using connectors::Cell;
using model::Value;
using Kind = ArrowType::Kind;
__extension__ using Wide = __int128;

constexpr bool fits(Wide number) { return number > model::kDawn && number < model::kForever; }

constexpr bool is_length(std::int64_t size) {
  return size >= 0 && size <= std::numeric_limits<std::int32_t>::max();
}

Wide floor_of(Wide number, std::int64_t divisor) { return number / divisor - (number % divisor < 0 ? 1 : 0); }

// NaN is how NumPy and pandas say that a number is missing, and in a file it is unbound too.
Value real_or_unbound(double number) { return std::isnan(number) ? Value() : Value::real(number); }

// The number that it is printed as: 0.1, and not 0.10000000149011612.
Value widened(float number) {
  if (!std::isfinite(number)) return real_or_unbound(number);
  char text[32];
  return Value::real(*model::parse_double({text, fmt::format_to(text, "{}", number)}));
}

double from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 0x1F;
  const int fraction = bits & 0x3FF;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400, exponent - 25);
  if (exponent == 0x1F) size = fraction == 0 ? HUGE_VAL : NAN;
  return bits >> 15 != 0 ? -size : size;
}

// An integer of 256 bits in two's complement, from its lowest part on.
using Limbs = std::array<std::uint32_t, 8>;

std::string integer_text(Limbs limbs) {
  const bool is_negative = limbs.back() >> 31 != 0;
  if (is_negative) {
    bool carries = true;
    for (std::uint32_t& limb : limbs) {
      limb = ~limb + (carries ? 1 : 0);
      carries = carries && limb == 0;
    }
  }
  constexpr std::uint64_t kNineDigits = 1'000'000'000;
  std::string text;
  while (limbs != Limbs{}) {
    std::uint64_t rest = 0;
    for (auto limb = limbs.rbegin(); limb != limbs.rend(); ++limb) {
      rest = rest << 32 | *limb;
      *limb = static_cast<std::uint32_t>(rest / kNineDigits);
      rest %= kNineDigits;
    }
    text.insert(0, fmt::format("{:0{}}", rest, limbs == Limbs{} ? 1 : 9));
  }
  return text.empty() ? "0" : (is_negative ? "-" : "") + text;
}

std::string decimal_text(std::string_view units, int scale) {
  std::string text(units);
  const std::size_t sign = units.starts_with('-') ? 1 : 0;
  if (scale <= 0) return text.append(units == "0" ? 0 : -scale, '0');
  text.insert(sign, std::max(0, scale + 1 - static_cast<int>(text.size() - sign)), '0');
  return text.insert(text.size() - scale, 1, '.');
}

// `09:30:12.25`
std::string clock_text(model::Duration since_midnight) {
  std::string text = model::format_time(since_midnight).substr(std::string_view("1970-01-01T").size());
  text.pop_back();
  return text;
}

std::string civil_text(Wide time, bool may_be_date) {
  constexpr int kFirstDay = -719'162;  // of the year 1
  constexpr int kLastDay = 2'932'896;  // of the year 9999
  const Wide day = floor_of(time, model::kDay);
  if (day < kFirstDay || day > kLastDay) return fmt::format("{} days after 1970", day);
  const std::chrono::year_month_day date(std::chrono::sys_days(std::chrono::days(static_cast<int>(day))));
  const auto of_day = static_cast<model::Duration>(time - day * model::kDay);
  return fmt::format("{:04}-{:02}-{:02}{}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     of_day == 0 && may_be_date ? "" : "T" + clock_text(of_day));
}

}  // namespace

ArrowCellWriter::ArrowCellWriter(const ArrowType& type, const model::Attribute& attribute, Cells& cells)
    : type_(type), attribute_(attribute), cells_(cells) {
  const bool is_local = type.kind == Kind::kLocalTime || type.kind == Kind::kDate;
  if (is_local && !attribute.zone.empty()) zone_.emplace(attribute.zone);
}

void ArrowCellWriter::fill(auto value_at) {
  Value* const values = cells_.values().data();
  std::size_t row = first_;
  for (const std::int64_t place : places_) {
    values[row] = place == ArrowColumn::kNull ? Value() : value_at(place, row);
    ++row;
  }
}

Value ArrowCellWriter::as_text(std::size_t row, std::string_view text, Cell::Kind kind) {
  cells_.texts()[row] = Cell(cells_.keep(text).text(), kind);
  return {};
}

// Arrow promises no padding, so what lies near the end of its buffer is copied.
inline void ArrowCellWriter::borrow(Cell& cell, const char* text, std::int64_t size, const char* buffer_end) {
  const std::int64_t room = buffer_end - text;
  if (is_length(size) && room - size >= static_cast<std::int64_t>(connectors::kPadding)) [[likely]] {
    // One by one: a whole Cell is copied through the stack, which stalls.
    cell.data = text;
    cell.size = static_cast<std::uint32_t>(size);
    cell.kind = Cell::Kind::kText;
  } else {
    cell = copy(text, size, room);
  }
}

[[gnu::noinline]] Cell ArrowCellWriter::copy(const char* text, std::int64_t size, std::int64_t room) {
  if (!is_length(size) || size > room)
    throw model::DataError(fmt::format("a string of '{}' is damaged, or longer than 2 GiB", attribute_.name));
  return cells_.keep({text, static_cast<std::size_t>(size)});
}

void ArrowCellWriter::write_integers(const void* data) {
  with_arrow_integer(type_, [&]<class Integer>(Integer) {
    fill([&](std::int64_t place, std::size_t row) {
      const auto number = arrow_item<Integer>(data, place);
      return std::in_range<std::int64_t>(number) ? Value::integer(static_cast<std::int64_t>(number))
                                                 : as_text(row, std::to_string(number), Cell::Kind::kNumber);
    });
  });
}

void ArrowCellWriter::write_floats(const void* data) {
  if (type_.bytes == 8)
    return fill([&](std::int64_t place, auto) { return real_or_unbound(arrow_item<double>(data, place)); });
  if (type_.bytes == 4)
    return fill([&](std::int64_t place, auto) { return widened(arrow_item<float>(data, place)); });
  fill([&](std::int64_t place, auto) {
    return real_or_unbound(from_half(arrow_item<std::uint16_t>(data, place)));
  });
}

void ArrowCellWriter::write_decimals(const void* data) {
  const auto as_number = [&](std::size_t row, std::string_view units) {
    return as_text(row, decimal_text(units, type_.scale), Cell::Kind::kNumber);
  };
  if (type_.bytes == sizeof(Limbs)) {
    return fill([&](std::int64_t place, std::size_t row) {
      return as_number(row, integer_text(arrow_item<Limbs>(data, place)));
    });
  }
  // Dividing longer units gives a double that may not be the nearest.
  constexpr std::int64_t kExactInDouble = std::int64_t{1} << 53;
  const bool is_plain = type_.scale >= 0 && type_.scale <= model::Decimal::kMaxScale;
  std::int64_t inline_below = 0;
  if (is_plain && attribute_.type == model::AttributeType::kDecimal) inline_below = model::kForever;
  if (is_plain && attribute_.type == model::AttributeType::kDouble) inline_below = kExactInDouble;
  fill([&](std::int64_t place, std::size_t row) {
    const Wide units = type_.bytes == 16  ? arrow_item<Wide>(data, place)
                       : type_.bytes == 8 ? arrow_item<std::int64_t>(data, place)
                                          : arrow_item<std::int32_t>(data, place);
    return units > -inline_below && units < inline_below
               ? Value::decimal({static_cast<std::int64_t>(units), type_.scale})
               : as_number(row, fmt::format("{}", units));
  });
}

void ArrowCellWriter::write_times(const void* data) {
  const bool is_instant = type_.kind == Kind::kInstant;
  // pandas has no dates, and keeps a midnight instead.
  const bool may_be_date = type_.kind == Kind::kDate || (is_joined_ && !is_instant);
  fill([&, unit = type_.unit, is_wide = type_.bytes == 8](std::int64_t place, std::size_t row) {
    const std::int64_t count =
        is_wide ? arrow_item<std::int64_t>(data, place) : arrow_item<std::int32_t>(data, place);
    const Wide given = Wide{count} * unit;
    Wide time = given;
    if (zone_ && fits(given)) {
      const auto offset = zone_->offset_at(static_cast<std::int64_t>(floor_of(given, model::kSecond)));
      time = offset.problem == nullptr ? given - offset.value * model::kSecond : model::kForever;
    }
    if (fits(time) && !wants_text_) [[likely]]
      return Value::date_time(static_cast<model::Time>(time));
    return as_text(row, civil_text(given, may_be_date) + (is_instant ? "Z" : ""));
  });
}

void ArrowCellWriter::write_spans(const void* data) {
  fill([&](std::int64_t place, std::size_t row) {
    const std::int64_t count =
        type_.bytes == 8 ? arrow_item<std::int64_t>(data, place) : arrow_item<std::int32_t>(data, place);
    const Wide span = Wide{count} * type_.unit;
    if (!fits(span)) return as_text(row, fmt::format("P{}D", span / model::kDay));
    const auto duration = static_cast<model::Duration>(span);
    const bool is_clock = (type_.kind == Kind::kTimeOfDay || is_joined_) && span >= 0 && span < model::kDay;
    return is_clock ? as_text(row, clock_text(duration)) : Value::duration(duration);
  });
}

template <class Offset>
void ArrowCellWriter::write_strings(const ArrowArray& array) {
  const void* const offsets = array.buffers[1];
  const char* const data = array.buffers[2] != nullptr ? static_cast<const char*>(array.buffers[2]) : "";
  const char* const end =
      data + (array.length == 0 ? 0 : arrow_item<Offset>(offsets, array.offset + array.length));
  Cell* const texts = cells_.texts().data();
  fill([&](std::int64_t place, std::size_t row) {
    const std::int64_t begin = arrow_item<Offset>(offsets, place);
    borrow(texts[row], data + begin, arrow_item<Offset>(offsets, place + 1) - begin, end);
    return Value();
  });
}

// A view has the size, and then a short text itself, or else a prefix, a buffer and an offset.
void ArrowCellWriter::write_string_views(const ArrowArray& array) {
  constexpr std::int64_t kViewSize = 16;
  constexpr std::int32_t kLongestInline = 12;
  constexpr std::int64_t kFirstBuffer = 2;
  const auto* const views = static_cast<const char*>(array.buffers[1]);
  const void* const buffer_sizes = array.buffers[array.n_buffers - 1];
  Cell* const texts = cells_.texts().data();
  fill([&](std::int64_t place, std::size_t row) {
    const char* const view = views + place * kViewSize;
    const auto size = arrow_item<std::int32_t>(view, 0);
    if (size <= kLongestInline) {
      borrow(texts[row], view + sizeof size, size, views + (array.offset + array.length) * kViewSize);
    } else {
      const auto buffer = arrow_item<std::int32_t>(view, 2);
      const auto* const data = static_cast<const char*>(array.buffers[kFirstBuffer + buffer]);
      borrow(texts[row], data + arrow_item<std::int32_t>(view, 3), size,
             data + arrow_item<std::int64_t>(buffer_sizes, buffer));
    }
    return Value();
  });
}

void ArrowCellWriter::write(const ArrowArray& array, std::span<const std::int64_t> places,
                            std::size_t first) {
  places_ = places;
  first_ = first;
  const void* const data = type_.kind == Kind::kNull ? nullptr : array.buffers[1];
  switch (type_.kind) {
    case Kind::kNull: return fill([](auto, auto) { return Value(); });
    case Kind::kBoolean:
      return fill([&](std::int64_t place, auto) { return Value::boolean(arrow_bit(data, place)); });
    case Kind::kSigned:
    case Kind::kUnsigned: return write_integers(data);
    case Kind::kFloat: return write_floats(data);
    case Kind::kDecimal: return write_decimals(data);
    case Kind::kString:
      return type_.bytes == 4 ? write_strings<std::int32_t>(array) : write_strings<std::int64_t>(array);
    case Kind::kStringView: return write_string_views(array);
    case Kind::kInstant:
    case Kind::kLocalTime:
    case Kind::kDate: return write_times(data);
    case Kind::kTimeOfDay:
    case Kind::kDuration: return write_spans(data);
  }
}

}  // namespace semcep::engine
