#pragma once

#include <string>

#include "connectors/infer/number_profile.h"
#include "connectors/infer/time_profile.h"

namespace semcep::connectors {

// The types that all cells of a column have fitted so far.
class ColumnProfile {
 public:
  void add(Cell cell, std::uint64_t line);

  [[nodiscard]] bool is_empty() const { return !has_text_; }
  [[nodiscard]] bool has_structure() const { return has_structure_; }
  // Null unless it holds numbers.
  [[nodiscard]] const NumberProfile* numbers() const;
  // Empty unless it holds dates.
  [[nodiscard]] std::optional<TimeProfile::Verdict> times(bool prefers_day_first) const;
  [[nodiscard]] bool holds_booleans() const { return values_ != 0 && booleans_; }
  [[nodiscard]] bool holds_iris() const { return values_ != 0 && iris_; }
  // Why a column that looks like numbers or dates is none, if it does.
  [[nodiscard]] std::string why_text() const;

 private:
  bool has_text_ = false;
  bool has_structure_ = false;
  std::uint64_t values_ = 0;  // cells that do not mean "missing"
  bool booleans_ = true;
  bool iris_ = true;
  NumberProfile numbers_;
  std::optional<TimeProfile> times_;
  bool may_be_times_ = true;
  std::string misfit_;
};

}  // namespace semcep::connectors
