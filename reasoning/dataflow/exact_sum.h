// Sums from which terms can be taken away again. Nothing is rounded until the result is read, so that it
// depends on the terms alone, and not on what has come and gone.
#pragma once

#include <cstdint>
#include <vector>

#include "model/term_table.h"

namespace semcep::reasoning {

// Of finite doubles, as parts whose bits do not overlap (Shewchuk's expansions).
class RealSum {
 public:
  void add(double number, std::int64_t count);
  [[nodiscard]] double rounded() const;

 private:
  std::vector<double> parts_;       // in rising magnitude
  std::vector<double> huge_parts_;  // scaled down, so that they cannot overflow
};

// SPARQL's SUM, with its promotion of types and its errors.
class ExactSum {
 public:
  // `count` is negative to take it away.
  void add(model::Value value, std::int64_t count, const model::TermTable& terms) {
    count_ += count;
    if (value.kind() != model::Kind::kInteger) return add_other(value, count, terms);
    whole_ += Wide{value.as_integer()} * count;
  }

  [[nodiscard]] model::Value sum(model::TermTable& terms) const;
  [[nodiscard]] model::Value average(model::TermTable& terms) const;
  void mark(model::LiveTerms& live) const;

 private:
  __extension__ using Wide = __int128;

  void add_other(model::Value value, std::int64_t count, const model::TermTable& terms);
  void add_real(double number, std::int64_t count);
  void add_rare(model::Value value, std::int64_t count);
  [[nodiscard]] model::Value exact_part(model::TermTable& terms) const;

  Wide whole_ = 0;     // or nanoseconds
  Wide fraction_ = 0;  // in units of the last place of a decimal
  RealSum reals_;
  std::int64_t count_ = 0;
  std::int64_t doubles_ = 0;
  std::int64_t floats_ = 0;
  std::int64_t decimals_ = 0;
  std::int64_t durations_ = 0;
  std::int64_t errors_ = 0;
  std::vector<std::pair<model::Value, std::int64_t>>
      rare_;  // what is infinite or beyond 64 bits, and how often
};

}  // namespace semcep::reasoning
