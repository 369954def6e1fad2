#include "reasoning/rules/facts.h"

namespace semcep::reasoning {

void Facts::Index::add(RowId fact, const model::Value* row) {
  gather(row, columns_, key_.data());
  const auto [list, is_new] = firsts_.add(key_.data());
  const RowId next = is_new ? kNoRow : firsts_.at(list);
  if (fact >= links_.size()) links_.resize(2 * std::size_t{fact} + 1);
  links_[fact] = {list, kNoRow, next};
  if (next != kNoRow) links_[next].previous = fact;
  firsts_.at(list) = fact;
}

void Facts::Index::remove(RowId fact) {
  const auto [list, previous, next] = links_[fact];
  (previous == kNoRow ? firsts_.at(list) : links_[previous].next) = next;
  if (next != kNoRow) links_[next].previous = previous;
  if (firsts_.at(list) == kNoRow) firsts_.erase(list);
}

void Facts::end_all(Point now) {
  for (const RowId id : ids()) set(id, now - 1);
}

void Facts::remove(RowId id) {
  for (const auto& index : indexes_) index->remove(id);
  at(id) = {};
  erase(id);
}

const Facts::Index& Facts::index(const std::vector<std::size_t>& columns) {
  for (const auto& index : indexes_) {
    if (index->columns_ == columns) return *index;
  }
  Index& index = *indexes_.emplace_back(std::make_unique<Index>(columns));
  for (const RowId id : ids()) index.add(id, (*this)[id]);
  return index;
}

std::size_t Facts::memory() const {
  std::size_t bytes = RowMap::memory();
  for (const auto& index : indexes_)
    bytes += index->firsts_.memory() + index->links_.size() * sizeof(Index::Link);
  return bytes;
}

}  // namespace semcep::reasoning
