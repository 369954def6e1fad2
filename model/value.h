#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "model/time.h"

namespace semcep::model {

enum class Kind : std::uint8_t {
  kUnbound,
  // Held inline. Such a value stands for the literal with the canonical spelling (model/lexical.h).
  kBoolean,
  kInteger,
  kDecimal,
  kDouble,
  kDateTime,
  kDuration,
  // Held in the TermTable.
  kString,  // a simple literal, which is the same term as an xsd:string
  kIri,
  kBlank,
  kLiteral,  // any other: with a language, of another datatype, or not spelled canonically
  kTriple,   // a quoted triple (RDF-star)
};

using TermId = std::uint32_t;

// units / 10^scale
struct Decimal {
  static constexpr int kMaxScale = 18;
  std::int64_t units = 0;
  int scale = 0;
};

// Folds `value` into the hash `seed`.
constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  __extension__ using Wide = unsigned __int128;
  const Wide product = Wide{(std::rotl(seed, 23) + 0x2545F4914F6CDD1D) ^ value} * 0x9E3779B97F4A7C15;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

// An RDF term, or no term. Two words, so that doubles and nanoseconds are inline and exact.
// `==` is sameTerm; SPARQL's `=` and ordering are in sparql/operators.h.
class Value {
 public:
  constexpr Value() = default;

  static constexpr Value boolean(bool truth) { return {Kind::kBoolean, truth ? 1U : 0U}; }
  static constexpr Value integer(std::int64_t number) { return {Kind::kInteger, bits_of(number)}; }
  static constexpr Value date_time(Time time) { return {Kind::kDateTime, bits_of(time)}; }
  static constexpr Value duration(Duration span) { return {Kind::kDuration, bits_of(span)}; }
  static constexpr Value interned(Kind kind, TermId id) { return {kind, id}; }

  static constexpr Value real(double number) {
    const bool is_nan = __builtin_isnan(number) != 0;  // every NaN is one term
    return {Kind::kDouble, bits_of(is_nan ? std::numeric_limits<double>::quiet_NaN() : number)};
  }

  static constexpr Value decimal(Decimal number) {
    for (; number.scale > 0 && number.units % 10 == 0; --number.scale) number.units /= 10;
    Value value(Kind::kDecimal, bits_of(number.units));
    value.tag_ |= static_cast<std::uint64_t>(number.scale) << 8;
    return value;
  }

  [[nodiscard]] constexpr Kind kind() const { return static_cast<Kind>(tag_); }
  [[nodiscard]] constexpr bool is_bound() const { return tag_ != 0; }
  [[nodiscard]] constexpr bool is_interned() const { return kind() >= Kind::kString; }
  [[nodiscard]] constexpr bool is_number() const {
    return kind() >= Kind::kInteger && kind() <= Kind::kDouble;
  }
  [[nodiscard]] constexpr bool is_literal() const {
    return is_bound() && kind() != Kind::kIri && kind() != Kind::kBlank && kind() != Kind::kTriple;
  }

  // Each of these is for its own kind alone.
  [[nodiscard]] constexpr bool as_boolean() const { return bits_ != 0; }
  [[nodiscard]] constexpr std::int64_t as_integer() const { return static_cast<std::int64_t>(bits_); }
  [[nodiscard]] constexpr Decimal as_decimal() const { return {as_integer(), static_cast<int>(tag_ >> 8)}; }
  [[nodiscard]] constexpr double as_double() const { return std::bit_cast<double>(bits_); }
  [[nodiscard]] constexpr Time as_time() const { return as_integer(); }
  [[nodiscard]] constexpr Duration as_duration() const { return as_integer(); }
  [[nodiscard]] constexpr TermId id() const { return static_cast<TermId>(bits_); }

  // Any inline number as a double.
  [[nodiscard]] constexpr double to_double() const {
    if (kind() == Kind::kDouble) return as_double();
    double divisor = 1;
    for (int place = 0; place < as_decimal().scale; ++place) divisor *= 10;
    return static_cast<double>(as_integer()) / divisor;
  }

  // Differs from run to run for interned terms: nothing observable may depend on it.
  [[nodiscard]] constexpr std::uint64_t hash(std::uint64_t seed = 0) const { return mix(seed + tag_, bits_); }

  friend constexpr bool operator==(Value, Value) = default;

 private:
  constexpr Value(Kind kind, std::uint64_t bits) : bits_(bits), tag_(static_cast<std::uint64_t>(kind)) {}
  static constexpr std::uint64_t bits_of(auto number) { return std::bit_cast<std::uint64_t>(number); }

  std::uint64_t bits_ = 0;
  std::uint64_t tag_ = 0;  // the kind, and above it a decimal's scale
};

struct ValueHash {
  std::size_t operator()(Value value) const { return value.hash(); }
};

}  // namespace semcep::model
