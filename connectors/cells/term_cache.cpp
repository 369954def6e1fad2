#include "connectors/cells/term_cache.h"

#include <algorithm>
#include <utility>

#include "connectors/cells/encoding.h"

namespace semcep::connectors {

void TermCache::reset(std::size_t slots) {
  slots_.assign(slots, {});
  mask_ = slots - 1;
  used_ = 0;
}

void TermCache::refresh() {
  if (std::exchange(epoch_, terms_.epoch()) != terms_.epoch()) reset(kFewestSlots);
}

model::Value TermCache::find_long(std::string_view text) const {
  return probe(std::hash<std::string_view>()(text), [&](const Slot& slot) {
    return slot.size == text.size() && terms_.text(model::Value::interned(kind_, slot.id)) == text;
  });
}

model::Value TermCache::add(std::string_view text) {
  const auto intern = [this](std::string_view utf8) {
    return kind_ == model::Kind::kIri ? terms_.iri(utf8) : terms_.string(utf8);
  };
  // `find` compares a long text with its term, and would never see it again.
  if (!is_utf8(text)) return intern(as_utf8(text));
  const model::Value value = intern(text);
  if (2 * used_ >= slots_.size()) make_room();
  place({is_short(text) ? short_key(text) : std::hash<std::string_view>()(text),
         static_cast<std::uint32_t>(text.size()), value.id()});
  return value;
}

void TermCache::place(const Slot& slot) {
  std::size_t at = home_of(slot.key);
  while (slots_[at].size != Slot::kFree) at = (at + 1) & mask_;
  slots_[at] = slot;
  ++used_;
}

// At its largest, it starts again.
void TermCache::make_room() {
  const std::vector<Slot> old = std::move(slots_);
  reset(std::min(2 * old.size(), kMostSlots));
  if (old.size() == kMostSlots) return;
  for (const Slot& slot : old) {
    if (slot.size != Slot::kFree) place(slot);
  }
}

}  // namespace semcep::connectors
