#pragma once

#include <vector>

#include "patterns/conditions.h"
#include "sparql/evaluate.h"

namespace semcep::planner {

// A condition whose first slots are the stream's columns, and whose variables follow them. Its filters are
// sorted by where they are best applied.
struct Draft {
  Draft(const patterns::Condition& condition, const model::Schema& schema);

  // A slot of the statement, as it is numbered here.
  [[nodiscard]] sparql::Slot moved(sparql::Slot slot) const;
  [[nodiscard]] sparql::Slots columns_among(const sparql::Slots& slots) const;
  [[nodiscard]] bool needs_block() const;
  // These two give the key the first slots.
  [[nodiscard]] sparql::Pattern keyed_body() const;
  [[nodiscard]] std::vector<sparql::Expression> keyed_filters() const;
  // The block, with its variables in the order in which they are met.
  [[nodiscard]] sparql::Lookup lookup() const;

  const std::vector<patterns::Condition::Input>& inputs;
  sparql::Slot columns;
  sparql::Pattern body;
  std::vector<sparql::Expression> column_filters;
  std::vector<sparql::Expression> block_filters;
  std::vector<sparql::Expression> solution_filters;  // their variables are numbered as the outputs
  sparql::Slots outputs;
  std::vector<std::size_t> joined;  // among the outputs
  sparql::Slots key;
};

}  // namespace semcep::planner
