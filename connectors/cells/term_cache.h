#pragma once

#include <string_view>
#include <vector>

#include "connectors/cells/digits.h"
#include "model/term_table.h"

namespace semcep::connectors {

// One thread's memory of the strings or IRIs that it has interned, which spares it the table's lock.
// It marks nothing, so call `refresh` whenever the table may have reclaimed terms.
class TermCache {
 public:
  TermCache(model::TermTable& terms, model::Kind kind) : terms_(terms), kind_(kind) { reset(kFewestSlots); }

  void refresh();

  // `text` must be padded (cell.h). Unbound if it is not known.
  [[nodiscard, gnu::always_inline]] model::Value find(std::string_view text) const {
    if (!is_short(text)) return find_long(text);
    return probe(short_key(text), [&](const Slot& slot) { return slot.size == text.size(); });
  }

  // For a padded text that `find` does not know. Latin-1 is turned into UTF-8.
  model::Value add(std::string_view text);

 private:
  struct Slot {
    static constexpr std::uint32_t kFree = ~std::uint32_t{0};
    std::uint64_t key = 0;
    std::uint32_t size = kFree;
    model::TermId id = 0;
  };
  static constexpr std::size_t kFewestSlots = std::size_t{1} << 12;
  static constexpr std::size_t kMostSlots = std::size_t{1} << 21;

  // A short text is its own key; that of a long one is its hash.
  static bool is_short(std::string_view text) { return text.size() - 1 < 8; }
  static std::uint64_t short_key(std::string_view text) {
    return load_word(text.data()) << (64 - 8 * text.size());
  }
  [[nodiscard]] model::Value find_long(std::string_view text) const;

  [[nodiscard]] std::size_t home_of(std::uint64_t key) const { return model::mix(0, key) & mask_; }
  [[nodiscard, gnu::always_inline]] model::Value probe(std::uint64_t key, auto is_wanted) const {
    for (std::size_t at = home_of(key);; at = (at + 1) & mask_) {
      const Slot& slot = slots_[at];
      if (slot.key == key && is_wanted(slot)) [[likely]]
        return model::Value::interned(kind_, slot.id);
      if (slot.size == Slot::kFree) return {};
    }
  }
  void reset(std::size_t slots);
  void place(const Slot& slot);
  void make_room();

  model::TermTable& terms_;
  model::Kind kind_;
  std::uint64_t epoch_ = terms_.epoch();
  std::vector<Slot> slots_;
  std::size_t mask_ = 0;
  std::size_t used_ = 0;
};

}  // namespace semcep::connectors
