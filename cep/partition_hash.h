#pragma once

#include "cep/detector.h"
#include "sparql/operators.h"

namespace semcep::cep {

// The same for values that are `=`.
inline std::uint64_t hash_for_equality(model::Value value, const model::TermTable& terms) {
  const bool equals_only_itself = value.kind() == model::Kind::kString || value.kind() == model::Kind::kIri;
  if (equals_only_itself) return value.hash();
  return value.is_bound() ? sparql::hash_by_value(value, terms) : 0;
}

inline std::uint64_t partition_hash(std::span<const model::Value> key, const model::TermTable& terms) {
  std::uint64_t hash = 0;
  for (const model::Value value : key) hash = model::mix(hash, hash_for_equality(value, terms));
  return hash;
}

// The same, of the key of an event.
inline std::uint64_t partition_hash(const Arrivals& arrivals, std::size_t row,
                                    const model::TermTable& terms) {
  std::uint64_t hash = 0;
  for (const std::size_t attribute : arrivals.key)
    hash = model::mix(hash, hash_for_equality(arrivals.batch->columns[attribute][row], terms));
  return hash;
}

}  // namespace semcep::cep
