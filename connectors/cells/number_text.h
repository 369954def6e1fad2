// Numbers as people write them: `1.234,50 €`, `($12.50)`, `39.48M`, `N/A`.
#pragma once

#include <string_view>

#include "connectors/cells/cell.h"
#include "connectors/cells/conventions.h"
#include "model/schema.h"
#include "model/value.h"

namespace semcep::connectors {

// True for the usual ways to say that there is no value: `NA`, `null`, `-` and the like.
bool means_missing(std::string_view text);

// True for a currency or `%` alone.
bool is_unit(std::string_view text);

// The decimal mark that a FORMAT such as "1.234,5" shows. Throws model::UsageError if it shows none.
Choice decimal_mark_of(const model::Attribute& attribute);

// Reads an INTEGER, a DECIMAL or a DOUBLE. `row` dates the evidence that it gives to `mark`.
Reading<model::Value> read_number(std::string_view text, model::AttributeType type, PointHabit habit,
                                  Convention& mark, std::size_t row);

}  // namespace semcep::connectors
