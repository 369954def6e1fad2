// SPARQL's set functions, kept up to date as rows come and go.
#pragma once

#include <memory>
#include <vector>

#include "reasoning/row_map.h"
#include "sparql/function.h"

namespace semcep::reasoning {

struct TallySpec {
  sparql::Aggregate aggregate{};
  bool distinct = false;
  // Its argument's; none for COUNT(*). COUNT(DISTINCT *) `counts_rows`, and has all that tell rows apart.
  std::vector<std::size_t> columns;
  bool counts_rows = false;
  model::Value separator;
};

// One aggregate, for all groups. A group whose rows have all gone is as good as new.
class Tally {
 public:
  virtual ~Tally() = default;

  // Groups are numbered from 0, and come into being here.
  virtual void add_group() = 0;
  virtual void change(RowId group, const model::Value* row, std::int64_t weight) = 0;
  [[nodiscard]] virtual model::Value result(RowId group) const = 0;

  [[nodiscard]] virtual std::size_t memory() const = 0;
  virtual void mark(model::LiveTerms& /*live*/) const {}
};

// With `in_order`, rows go in the order in which they came.
std::unique_ptr<Tally> make_tally(const TallySpec& spec, bool in_order, model::TermTable& terms);

}  // namespace semcep::reasoning
