#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "connectors/cells/digits.h"
#include "model/term_table.h"

namespace semcep::connectors {

// One thread's memory of the strings or IRIs that it has interned, which spares it the table's lock.
// It marks nothing, so call `refresh` whenever the table may have reclaimed terms.
class TermCache {
 public:
  TermCache(model::TermTable& terms, model::Kind kind) : terms_(terms), kind_(kind) {}

  void refresh();

  // `text` must be padded (cell.h). Unbound if it is not known.
  [[nodiscard]] model::Value find(std::string_view text) const {
    const std::uint64_t key = key_of(text);
    for (std::size_t at = home_of(key);; at = (at + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[at];
      if (slot.key == key && slot.size == text.size()) {
        const auto value = model::Value::interned(kind_, slot.id);
        if (text.size() <= sizeof key || terms_.text(value) == text) return value;
      }
      if (slot.size == Slot::kFree) return {};
    }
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

  // A short text is its own key.
  static std::uint64_t key_of(std::string_view text) {
    if (text.size() - 1 < 8) return load_word(text.data()) << (64 - 8 * text.size());
    return std::hash<std::string_view>()(text);
  }
  [[nodiscard]] std::size_t home_of(std::uint64_t key) const {
    return model::mix(0, key) & (slots_.size() - 1);
  }
  void place(const Slot& slot);
  void make_room();

  model::TermTable& terms_;
  model::Kind kind_;
  std::uint64_t epoch_ = terms_.epoch();
  std::vector<Slot> slots_{kFewestSlots};
  std::size_t used_ = 0;
};

}  // namespace semcep::connectors
