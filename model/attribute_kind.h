#pragma once

#include "model/schema.h"
#include "model/value.h"

namespace semcep::model {

// Of the values that an attribute of this type has.
constexpr Kind kind_of(AttributeType type) {
  switch (type) {
    case AttributeType::kTimestamp: return Kind::kDateTime;
    case AttributeType::kInteger: return Kind::kInteger;
    case AttributeType::kDecimal: return Kind::kDecimal;
    case AttributeType::kDouble: return Kind::kDouble;
    case AttributeType::kBoolean: return Kind::kBoolean;
    case AttributeType::kIri: return Kind::kIri;
    default: return Kind::kString;
  }
}

}  // namespace semcep::model
