#pragma once

#include <string_view>

#include "connectors/cells/cell.h"

namespace semcep::connectors {

// Under either decimal mark.
bool is_number(std::string_view text);

// Whether the cells of a column are numbers, under each of the two decimal marks.
struct NumberProfile {
  struct UnderMark {
    bool fits = true;
    bool whole = true;
    bool shows_fraction = false;  // if only `.0`
  };

  // For a cell that has a value. False once the column can be no numbers.
  bool add(std::string_view text, Cell::Kind kind);
  [[nodiscard]] bool fits() const { return point.fits || comma.fits; }

  UnderMark point;
  UnderMark comma;
  bool has_text_mark = false;  // in a cell that is no bare JSON number
  bool has_comma = false;
  bool is_code = false;  // it has leading zeros, or more digits than a number holds
};

}  // namespace semcep::connectors
