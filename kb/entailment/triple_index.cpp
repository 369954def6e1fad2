#include "kb/entailment/triple_index.h"

#include <algorithm>

namespace semcep::kb::entailment {

TripleIndex::TripleIndex(const model::Table& triples) : TripleIndex() {
  for (std::size_t row = 0; row < triples.size(); ++row)
    add({triples[row][kSubject], triples[row][kPredicate], triples[row][kObject]});
}

void TripleIndex::add(const Triple& triple) {
  if (contains(triple)) return;
  triples_.push_back(triple);
  if (triples_.size() <= kMostToScan) return;
  if (index_ == nullptr) index_ = std::make_unique<Index>();
  for (auto number = static_cast<std::uint32_t>(index_->all.size()); number < triples_.size(); ++number) {
    index_->all.insert(triples_[number]);
    for (std::size_t place = 0; place < 3; ++place)
      index_->by_place[place][triples_[number][place]].push_back(number);
  }
}

bool TripleIndex::contains(const Triple& triple) const {
  return index_ ? index_->all.contains(triple) : std::ranges::find(triples_, triple) != triples_.end();
}

bool TripleIndex::mentions(model::Value term) const {
  if (index_)
    return std::ranges::any_of(index_->by_place, [&](const auto& map) { return map.contains(term); });
  return std::ranges::any_of(triples_,
                             [&](const Triple& triple) { return std::ranges::count(triple, term) > 0; });
}

std::size_t TripleIndex::count(const Triple& pattern) const {
  std::size_t found = 0;
  match(pattern, [&](const Triple&) { ++found; });
  return found;
}

const TripleIndex::Numbers* TripleIndex::candidates(const Triple& pattern) const {
  static const Numbers kNone;
  const Numbers* fewest = nullptr;
  for (std::size_t place = 0; index_ && place < 3; ++place) {
    if (!pattern[place].is_bound()) continue;
    const auto found = index_->by_place[place].find(pattern[place]);
    if (found == index_->by_place[place].end()) return &kNone;
    if (fewest == nullptr || found->second.size() < fewest->size()) fewest = &found->second;
  }
  return fewest;
}

}  // namespace semcep::kb::entailment
