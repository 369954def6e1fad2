// How operators, functions and aggregates are spelled, for the parser and the printer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "sparql/function.h"

namespace semcep::sparql::syntax {

// The operators come first, from the one that binds least.
enum class Notation : std::uint8_t {
  kOr,
  kAnd,
  kComparison,
  kSum,
  kProduct,
  kPrefix,
  kKeyword,  // STRLEN(...)
  kMath,     // math:sqrt(...)
};

struct FunctionSyntax {
  static constexpr std::size_t kAny = ~std::size_t{0};

  Function function;
  std::string_view name;
  std::size_t min_arguments = 1;
  std::size_t max_arguments = min_arguments;
  Notation notation = Notation::kKeyword;
};

struct AggregateSyntax {
  Aggregate aggregate;
  std::string_view name;
};

// All but kCast and kUnknown. Of two spellings, the usual one comes first.
std::span<const FunctionSyntax> functions();
std::span<const AggregateSyntax> aggregates();

}  // namespace semcep::sparql::syntax
