#include "reasoning/dataflow/exact_sum.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "model/vocabulary.h"
#include "sparql/functions/numbers.h"
#include "sparql/operators.h"

namespace semcep::reasoning {
namespace {

using model::Decimal;
using model::Kind;
using model::Value;
using sparql::Function;
using sparql::NumberType;

constexpr double kHuge = 0x1p900;
constexpr double kScale = 0x1p200;

constexpr std::int64_t power_of_ten(int exponent) {
  std::int64_t power = 1;
  for (; exponent > 0; --exponent) power *= 10;
  return power;
}
constexpr std::int64_t kOne = power_of_ten(Decimal::kMaxScale);

void grow(std::vector<double>& parts, double number) {
  std::size_t kept = 0;
  for (const double part : parts) {
    const double sum = number + part;
    const double taken = sum - number;
    const double lost = (number - (sum - taken)) + (part - taken);
    parts[kept] = lost;
    kept += lost != 0 ? 1 : 0;
    number = sum;
  }
  parts.resize(kept);
  if (number != 0) parts.push_back(number);
}

void grow_by_product(std::vector<double>& parts, double number, double factor) {
  const double product = number * factor;
  grow(parts, product);
  grow(parts, std::fma(number, factor, -product));
}

double nearest_to(const std::vector<double>& parts) {
  double sum = 0;
  for (std::size_t left = parts.size(); left > 0;) {
    const double before = sum;
    sum += parts[--left];
    const double lost = parts[left] - (sum - before);
    if (lost == 0) continue;
    // It was rounded from exactly half way, unless smaller parts push the same way.
    const bool is_pushed = left > 0 && (lost < 0) == (parts[left - 1] < 0);
    return is_pushed && (sum + 2 * lost) - sum == 2 * lost ? sum + 2 * lost : sum;
  }
  return sum;
}

}  // namespace

void RealSum::add(double number, std::int64_t count) {
  const bool is_huge = std::abs(number) >= kHuge;
  std::vector<double>& parts = is_huge ? huge_parts_ : parts_;
  if (is_huge) number /= kScale;
  if (count == 1 || count == -1) return grow(parts, number * static_cast<double>(count));
  const std::int64_t low = count % (std::int64_t{1} << 32);
  grow_by_product(parts, number, static_cast<double>(low));
  if (count != low) grow_by_product(parts, number, static_cast<double>(count - low));
}

double RealSum::rounded() const { return nearest_to(parts_) + nearest_to(huge_parts_) * kScale; }

void ExactSum::add_other(Value value, std::int64_t count, const model::TermTable& terms) {
  if (value.kind() == Kind::kDouble) {
    doubles_ += count;
    return add_real(value.as_double(), count);
  }
  if (const Value meaning = terms.denoted(value); meaning.kind() == Kind::kDuration) {
    durations_ += count;
    whole_ += Wide{meaning.as_duration()} * count;
    return;
  }
  const std::optional<sparql::Number> number = sparql::as_number(value, terms);
  if (!number) {
    errors_ += count;
  } else if (!number->is_exact()) {
    (number->type == NumberType::kFloat ? floats_ : doubles_) += count;
    add_real(number->value.as_double(), count);
  } else if (!number->digits.empty()) {
    add_rare(value, count);
  } else {
    if (number->type == NumberType::kDecimal) decimals_ += count;
    const Decimal decimal = number->value.as_decimal();
    const std::int64_t unit = power_of_ten(decimal.scale);
    whole_ += Wide{decimal.units / unit} * count;
    fraction_ += Wide{decimal.units % unit} * (kOne / unit) * count;
  }
}

void ExactSum::add_real(double number, std::int64_t count) {
  std::isfinite(number) ? reals_.add(number, count) : add_rare(Value::real(number), count);
}

void ExactSum::add_rare(Value value, std::int64_t count) {
  const auto known = std::ranges::find(rare_, value, &std::pair<Value, std::int64_t>::first);
  if (known == rare_.end()) {
    rare_.emplace_back(value, count);
    return;
  }
  known->second += count;
  if (known->second == 0) rare_.erase(known);
}

Value ExactSum::exact_part(model::TermTable& terms) const {
  const Wide whole = decimals_ == 0 ? whole_ : whole_ + fraction_ / kOne;
  const auto narrow = static_cast<std::int64_t>(whole);
  const Value integer = narrow == whole ? Value::integer(narrow)
                                        : terms.literal(fmt::format("{}", whole), model::xsd::kInteger);
  if (decimals_ == 0) return integer;
  const Value fraction = Value::decimal({static_cast<std::int64_t>(fraction_ % kOne), Decimal::kMaxScale});
  return sparql::calculate(Function::kAdd, integer, fraction, terms);
}

Value ExactSum::sum(model::TermTable& terms) const {
  if (errors_ > 0) return {};
  if (durations_ > 0) {
    const auto length = static_cast<model::Duration>(whole_);
    return durations_ == count_ && length == whole_ ? Value::duration(length) : Value();
  }
  Value total = exact_part(terms);
  auto rare = rare_;
  std::ranges::sort(rare, [&](const auto& left, const auto& right) {
    return std::is_lt(sparql::order(left.first, right.first, terms));
  });
  for (const auto& [value, count] : rare) {
    const Value all = sparql::calculate(Function::kMultiply, value, Value::integer(count), terms);
    total = sparql::calculate(Function::kAdd, total, all, terms);
  }
  if (doubles_ == 0 && floats_ == 0) return total;
  total = sparql::calculate(Function::kAdd, total, Value::real(reals_.rounded()), terms);
  if (doubles_ > 0 || !total.is_bound()) return total;
  return sparql::convert_number({NumberType::kDouble, total}, NumberType::kFloat, terms);
}

Value ExactSum::average(model::TermTable& terms) const {
  if (count_ == 0) return Value::integer(0);
  return sparql::calculate(Function::kDivide, sum(terms), Value::integer(count_), terms);
}

void ExactSum::mark(model::LiveTerms& live) const {
  for (const auto& [value, count] : rare_) live.keep(value);
}

}  // namespace semcep::reasoning
