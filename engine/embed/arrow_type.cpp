#include "engine/embed/arrow_type.h"

#include <utility>

#include "model/lexical.h"

namespace semcep::engine {
namespace {

using Kind = ArrowType::Kind;

constexpr std::pair<std::string_view, ArrowType> kPlainFormats[] = {
    {"n", {Kind::kNull}},
    {"b", {Kind::kBoolean}},
    {"c", {Kind::kSigned, 1}},
    {"s", {Kind::kSigned, 2}},
    {"i", {Kind::kSigned, 4}},
    {"l", {Kind::kSigned, 8}},
    {"C", {Kind::kUnsigned, 1}},
    {"S", {Kind::kUnsigned, 2}},
    {"I", {Kind::kUnsigned, 4}},
    {"L", {Kind::kUnsigned, 8}},
    {"e", {Kind::kFloat, 2}},
    {"f", {Kind::kFloat, 4}},
    {"g", {Kind::kFloat, 8}},
    {"u", {Kind::kString, 4}},
    {"U", {Kind::kString, 8}},
    {"vu", {Kind::kStringView}},
    {"tdD", {Kind::kDate, 4, model::kDay}},
    {"tdm", {Kind::kDate, 8, model::kMillisecond}},
};

model::Duration unit_of(char letter) {
  switch (letter) {
    case 's': return model::kSecond;
    case 'm': return model::kMillisecond;
    case 'u': return model::kMicrosecond;
    case 'n': return 1;
    default: return 0;
  }
}

// `PRECISION,SCALE` or `PRECISION,SCALE,BITS`
std::optional<ArrowType> parse_decimal_format(std::string_view text) {
  constexpr int kMostPlaces = 400;
  const std::size_t first = text.find(',');
  if (first == std::string_view::npos) return std::nullopt;
  text.remove_prefix(first + 1);
  const std::size_t second = text.find(',');
  const auto scale = model::parse_integer(text.substr(0, second));
  const std::int64_t bits =
      second == std::string_view::npos ? 128 : model::parse_integer(text.substr(second + 1)).value_or(0);
  if (!scale || *scale < -kMostPlaces || *scale > kMostPlaces) return std::nullopt;
  if (bits != 32 && bits != 64 && bits != 128 && bits != 256) return std::nullopt;
  return ArrowType{Kind::kDecimal, static_cast<int>(bits / 8), 0, static_cast<int>(*scale)};
}

}  // namespace

std::optional<ArrowType> parse_arrow_format(std::string_view format) {
  for (const auto& [spelling, type] : kPlainFormats) {
    if (format == spelling) return type;
  }
  if (format.starts_with("d:")) return parse_decimal_format(format.substr(2));
  const model::Duration unit = format.size() >= 3 ? unit_of(format[2]) : 0;
  if (unit == 0) return std::nullopt;
  if (format.starts_with("tD")) return ArrowType{Kind::kDuration, 8, unit};
  if (format.starts_with("tt")) return ArrowType{Kind::kTimeOfDay, unit >= model::kMillisecond ? 4 : 8, unit};
  if (!format.starts_with("ts")) return std::nullopt;
  const bool has_zone = format.size() > std::string_view("tsn:").size();
  return ArrowType{has_zone ? Kind::kInstant : Kind::kLocalTime, 8, unit};
}

}  // namespace semcep::engine
