#include "reasoning/row_map.h"

namespace semcep::reasoning {

RowId RowIds::insert(Place& place, const model::Value* row, std::uint32_t hash) {
  auto id = static_cast<RowId>(hashes_.size());
  if (free_.empty()) {
    hashes_.push_back(hash);
    cells_.insert(cells_.end(), row, row + width_);
  } else {
    id = free_.back();
    free_.pop_back();
    hashes_[id] = hash;
    for (std::size_t column = 0; column < width_; ++column) cells_[id * width_ + column] = row[column];
  }
  place = {hash, id};
  if (2 * size() > places_.size()) grow();
  return id;
}

void RowIds::grow() {
  const std::vector<Place> old = std::exchange(places_, std::vector<Place>(2 * places_.size()));
  const std::size_t mask = places_.size() - 1;
  for (const Place place : old) {
    if (place.id == kNoRow) continue;
    std::size_t at = place.hash & mask;
    while (places_[at].id != kNoRow) at = (at + 1) & mask;
    places_[at] = place;
  }
}

// Later rows move up into the gap, unless that would put one before the place where its search begins.
void RowIds::erase(RowId id) {
  const std::size_t mask = places_.size() - 1;
  std::size_t gap = hashes_[id] & mask;
  while (places_[gap].id != id) gap = (gap + 1) & mask;
  for (std::size_t at = (gap + 1) & mask; places_[at].id != kNoRow; at = (at + 1) & mask) {
    if (((at - places_[at].hash) & mask) < ((at - gap) & mask)) continue;
    places_[gap] = places_[at];
    gap = at;
  }
  places_[gap] = {};
  free_.push_back(id);
}

std::vector<RowId> RowIds::ids() const {
  std::vector<RowId> found;
  found.reserve(size());
  for (const Place place : places_) {
    if (place.id != kNoRow) found.push_back(place.id);
  }
  return found;
}

std::size_t RowIds::memory() const {
  return places_.size() * sizeof(Place) + cells_.capacity() * sizeof(model::Value) +
         (hashes_.capacity() + free_.capacity()) * sizeof(RowId);
}

void RowIds::mark(model::LiveTerms& live) const {
  for (const RowId id : ids()) live.keep({(*this)[id], width_});
}

}  // namespace semcep::reasoning
