#pragma once

#include <string>
#include <string_view>

#include "connectors/cells/conventions.h"
#include "connectors/cells/date_text.h"
#include "connectors/cells/time_zone.h"
#include "model/schema.h"
#include "model/time.h"

namespace semcep::connectors {

// The unit of a number since the epoch: the one that puts it between 1973 and 5138, or else seconds.
constexpr model::Duration epoch_unit(std::uint64_t number) {
  if (number < 100'000'000'000) return model::kSecond;
  if (number < 100'000'000'000'000) return model::kMillisecond;
  return number < 100'000'000'000'000'000 ? model::kMicrosecond : 1;
}

// Reads the times of one attribute, under its FORMAT and ZONE.
class TimeReader {
 public:
  // Throws model::UsageError if either clause is wrong.
  explicit TimeReader(const model::Attribute& attribute);

  // The unit that the FORMAT gives to numbers, or 0.
  [[nodiscard]] model::Duration declared_unit() const { return unit_; }

  // `row` dates the evidence that it gives to the conventions.
  Reading<model::Time> read(std::string_view text, Convention& order, Convention& digits, std::size_t row);

  // Reads an ISO time that differs from the last one only in its seconds, as most do, or the last date again.
  bool is_in_last_minute(std::string_view text, model::Time& time) const;

 private:
  Reading<model::Time> read_number(std::string_view text, Convention& digits, std::size_t row);
  Reading<model::Time> to_time(const CivilTime& civil);

  void remember_minute(std::string_view text, const CivilTime& civil, model::Time time);

  std::string pattern_;
  model::Duration unit_ = 0;
  TimeZone zone_;

  std::string before_seconds_;
  std::string after_seconds_;
  model::Time minute_ = 0;
  std::string date_;
  model::Time midnight_ = 0;
};

}  // namespace semcep::connectors
