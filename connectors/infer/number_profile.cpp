#include "connectors/infer/number_profile.h"

#include <algorithm>

#include "connectors/cells/number_text.h"
#include "model/lexical.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using model::AttributeType;

bool can_be_read(std::string_view text, AttributeType type, Choice mark) {
  Convention settled(mark);
  return read_number(text, type, PointHabit::kUnknown, settled, 0).problem == nullptr;
}

bool is_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, model::is_digit); }

void add_under(Choice mark, std::string_view text, NumberProfile::UnderMark& found) {
  if (!found.fits) return;
  const std::size_t at = text.find(mark == Choice::kDecimalPoint ? '.' : ',');
  const bool has_mark = at != std::string_view::npos;
  const bool plain =
      has_mark && text.size() < 19 && is_digits(text.substr(0, at)) && is_digits(text.substr(at + 1));
  found.fits = plain || can_be_read(text, AttributeType::kDouble, mark);
  found.whole = found.whole && can_be_read(text, AttributeType::kInteger, mark);
  // `39.48M` is a count.
  found.shows_fraction |= has_mark && text.find_first_of("KkMBT") == std::string_view::npos;
}

}  // namespace

bool is_number(std::string_view text) {
  return can_be_read(text, AttributeType::kDouble, Choice::kDecimalPoint) ||
         can_be_read(text, AttributeType::kDouble, Choice::kDecimalComma);
}

bool NumberProfile::add(std::string_view text, Cell::Kind kind) {
  if (is_digits(text)) {
    const bool too_long = text.size() > 18 && !model::parse_integer(text);
    is_code |= too_long || (text.size() > 1 && text.front() == '0');
    return fits();
  }
  add_under(Choice::kDecimalPoint, text, point);
  if (kind == Cell::Kind::kNumber) {
    add_under(Choice::kDecimalPoint, text, comma);
  } else {
    add_under(Choice::kDecimalComma, text, comma);
    has_comma |= text.find(',') != std::string_view::npos;
    has_text_mark |= has_comma || text.find('.') != std::string_view::npos;
  }
  return fits();
}

}  // namespace semcep::connectors
