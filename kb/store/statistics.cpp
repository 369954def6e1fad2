#include "kb/store/statistics.h"

namespace semcep::kb {

Counts Statistics::current() const {
  Counts counts;
  cursor_.value().copy(reinterpret_cast<char*>(&counts), sizeof counts);
  return counts;
}

Counts Statistics::of(Id predicate) {
  const Key<1> key({predicate});
  return cursor_.seek_with_proof(key) && cursor_.key() == key ? current() : Counts{};
}

std::vector<std::pair<Id, Counts>> Statistics::of_each_predicate() {
  std::vector<std::pair<Id, Counts>> all;
  for (bool found = cursor_.seek_with_proof(Key<1>({kFirstTerm})); found; found = cursor_.next()) {
    all.emplace_back(Key<1>::ids_of(cursor_.key())[0], current());
  }
  return all;
}

void Statistics::add(Id predicate, const Counts& gain) {
  const Counts old = of(predicate);
  set(predicate, {old.triples + gain.triples, old.subjects + gain.subjects, old.objects + gain.objects});
}

void Statistics::subtract(Id predicate, const Counts& loss) {
  const Counts old = of(predicate);
  set(predicate, {old.triples - loss.triples, old.subjects - loss.subjects, old.objects - loss.objects});
}

void Statistics::set(Id predicate, const Counts& counts) {
  if (counts.triples == 0) return cursor_.erase(Key<1>({predicate}));
  cursor_.put(Key<1>({predicate}), {reinterpret_cast<const char*>(&counts), sizeof counts});
}

}  // namespace semcep::kb
