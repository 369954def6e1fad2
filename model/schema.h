#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace semcep::model {

// kAny is for the columns of complex events, whose values carry their own types.
enum class AttributeType : std::uint8_t {
  kTimestamp,
  kString,
  kInteger,
  kDecimal,
  kDouble,
  kBoolean,
  kIri,
  kAny
};

// One operand of FROM: a column or key by its name, or a column by its number, counted from 1.
struct InputColumn {
  std::string name;
  std::size_t number = 0;
};

struct Attribute {
  std::string name;
  AttributeType type = AttributeType::kString;
  std::vector<InputColumn> from;  // empty: the column of the attribute's own name
  std::string format;
  std::string zone;
  bool computed = false;  // readers leave its column unbound, for enrichment to fill
};

struct Schema {
  std::string name;
  std::vector<Attribute> attributes;
  std::optional<std::size_t> time_attribute;  // without one, events take their time of arrival
};

}  // namespace semcep::model
