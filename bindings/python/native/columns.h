// Lays matches out in Arrow's buffers, for Python to wrap.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bindings/python/native/matches.h"

namespace semcep::python {

struct ArrowLayout {
  std::string name;
  // `null`, `bool`, `int64`, `double`, `string`, `timestamp`, `duration`, `list`, `struct`, or else `mixed`,
  // whose children each have the values of one type. Offsets have 64 bits.
  std::string type = "null";
  std::size_t length = 0;
  std::vector<std::string> buffers;  // the first is the validity
  std::vector<ArrowLayout> children;
};

// `event`, `time`, `start`, and each column of the outputs once. With a `name`, that output's rows alone.
std::vector<ArrowLayout> columns_of(const Matches& matches, const std::optional<std::string>& name);

}  // namespace semcep::python
