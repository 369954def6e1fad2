#include "cep/partitions.h"

#include <algorithm>

#include "cep/buckets.h"
#include "cep/partition_hash.h"
#include "sparql/operators.h"

namespace semcep::cep {

using model::Value;

bool are_equal(std::span<const Value> left, std::span<const Value> right, const model::TermTable& terms) {
  return std::ranges::equal(left, right, [&](Value one, Value other) {
    return one == other ||
           sparql::compare(sparql::Function::kEqual, one, other, terms) == Value::boolean(true);
  });
}

Partitions::Partitions(Pool<Partition>& pool, const model::TermTable& terms)
    : pool_(pool), terms_(terms), whole_(pool.take()), partitions_(0, Hash(), Equal{&terms}) {}

Partition* Partitions::find_keyed(const Arrivals& arrivals, std::size_t row, bool adds) {
  key_.resize(arrivals.key.size());
  for (std::size_t part = 0; part < key_.size(); ++part) {
    key_[part] = arrivals.batch->columns[arrivals.key[part]][row];
    if (!key_[part].is_bound()) return nullptr;
  }
  return find(key_, adds);
}

Partition* Partitions::find(std::span<const Value> key, bool adds) {
  const Probe probe{key, partition_hash(key, terms_)};
  if (const auto known = partitions_.find(probe); known != partitions_.end()) return known->get();
  if (!adds) return nullptr;

  const Ref<Partition> partition = pool_.take();
  partition->key.assign(key.begin(), key.end());
  partition->hash = probe.hash;
  partition->events = 0;
  partition->consumed = 0;
  partitions_.insert(partition);
  return partition.get();
}

void Partitions::sweep() {
  if (partitions_.empty()) return;
  boost::unordered::erase_if(partitions_,
                             [](const Ref<Partition>& partition) { return partition->references == 1; });
  shrink_if_sparse(partitions_);
}

}  // namespace semcep::cep
