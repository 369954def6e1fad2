#include "connectors/cells/term_cache.h"

#include <utility>

#include "connectors/cells/encoding.h"

namespace semcep::connectors {

void TermCache::refresh() {
  if (std::exchange(epoch_, terms_.epoch()) == terms_.epoch()) return;
  slots_.assign(kFewestSlots, {});
  used_ = 0;
}

model::Value TermCache::add(std::string_view text) {
  const auto intern = [this](std::string_view utf8) {
    return kind_ == model::Kind::kIri ? terms_.iri(utf8) : terms_.string(utf8);
  };
  // `find` compares a long text with its term, and would never see it again.
  if (!is_utf8(text)) return intern(as_utf8(text));
  const model::Value value = intern(text);
  if (2 * used_ >= slots_.size()) make_room();
  place({key_of(text), static_cast<std::uint32_t>(text.size()), value.id()});
  return value;
}

void TermCache::place(const Slot& slot) {
  std::size_t at = home_of(slot.key);
  while (slots_[at].size != Slot::kFree) at = (at + 1) & (slots_.size() - 1);
  slots_[at] = slot;
  ++used_;
}

void TermCache::make_room() {
  used_ = 0;
  if (slots_.size() == kMostSlots) {
    slots_.assign(kMostSlots, {});
    return;
  }
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.size != Slot::kFree) place(slot);
  }
}

}  // namespace semcep::connectors
