#include "reasoning/dataflow/delta.h"

#include <algorithm>

#include "model/diagnostic.h"

namespace semcep::reasoning {

void Delta::grow() {
  account_->require_room(2 * memory());
  account_->charge(memory());  // until the query next counts all that it has
  changes_.resize(std::max<std::size_t>(16, 2 * changes_.size()));
  cells_.resize(changes_.size() * width_);
}

void fail_for_too_many_rows() {
  throw model::DataError("a join of a query has more solutions than can be counted",
                         "join its windows on shared variables");
}

}  // namespace semcep::reasoning
