#pragma once

#include <cstdint>
#include <string>

#include "model/term_table.h"
#include "sparql/function.h"

namespace semcep::sparql {

// One of SPARQL's set functions (18.5.1), over values in the order in which they are added.
// An unbound value makes SUM, AVG and GROUP_CONCAT an error; COUNT, MIN, MAX and SAMPLE skip it, and
// FIRST and LAST take it like any other. SAMPLE is the least value, so it is the same in any order.
class Accumulator {
 public:
  // `separator` is GROUP_CONCAT's; a space if unbound.
  Accumulator(Aggregate aggregate, model::TermTable& terms, model::Value separator = {})
      : aggregate_(aggregate), terms_(&terms), separator_(separator) {}

  void add(model::Value value);
  // Unbound on an error. Of no values, COUNT, SUM and AVG are 0, GROUP_CONCAT is "" and the rest unbound.
  [[nodiscard]] model::Value result() const;
  void reset();

 private:
  void concatenate(model::Value value);

  Aggregate aggregate_;
  model::TermTable* terms_;
  model::Value separator_;
  model::Value value_;
  std::int64_t count_ = 0;
  std::string text_;
};

}  // namespace semcep::sparql
