// What the formats hand to the column readers, and what those say when a cell will not do.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

namespace semcep::connectors {

// This many bytes can be read past the end of any cell or chunk, so that words are loaded whole.
inline constexpr std::size_t kPadding = 64;

// One value of a record, without its quotes and escapes.
struct Cell {
  enum class Kind : std::uint8_t {
    kAbsent,
    kText,
    kNumber,     // a bare JSON number, whose decimal mark is beyond doubt
    kStructure,  // a JSON object or array
  };

  Cell() = default;
  explicit Cell(std::string_view text, Kind kind = Kind::kText)
      : data(text.data()), size(static_cast<std::uint32_t>(text.size())), kind(kind) {}
  [[nodiscard]] std::string_view text() const { return {data, size}; }

  const char* data = "";
  std::uint32_t size = 0;
  Kind kind = Kind::kAbsent;
};

// Keeps the texts of cells that are not found as such in the input.
class CellStore {
 public:
  Cell keep(std::string_view text) {
    if (used_ == texts_.size()) texts_.emplace_back();
    std::string& kept = texts_[used_++].assign(text).append(kPadding, '\0');
    return Cell({kept.data(), text.size()});
  }
  void clear() { used_ = 0; }

 private:
  std::deque<std::string> texts_;
  std::size_t used_ = 0;
};

// Why a text is no value. Both parts are constants; `what` continues "'TEXT' ...".
struct Problem {
  std::string_view what;
  std::string_view hint;
  bool ambiguous = false;  // skipping such rows would lose good data, so it always ends the run
};

// A value, or why there is none.
template <class T>
struct Reading {
  Reading(T found) : value(found) {}
  Reading(const Problem* why) : problem(why) {}

  T value{};
  const Problem* problem = nullptr;
};

}  // namespace semcep::connectors
