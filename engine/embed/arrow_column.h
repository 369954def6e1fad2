#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/embed/arrow_abi.h"
#include "engine/embed/arrow_type.h"
#include "model/schema.h"

namespace semcep::engine {

// The way from a batch, through any structs and dictionaries, to the values of one column.
class ArrowColumn {
 public:
  static constexpr std::int64_t kNull = -1;

  // Finds it as in a file. Throws model::DataError if there is none, or if its type cannot be read.
  ArrowColumn(const ArrowSchema& table, const model::InputColumn& wanted, const model::Attribute& attribute);

  [[nodiscard]] const ArrowType& type() const { return type_; }

  // Returns the array with the values. For each row from `first` on, `places` gets where in that array's
  // buffers its value is, or kNull.
  const ArrowArray& locate(const ArrowArray& batch, std::int64_t first, std::span<std::int64_t> places) const;

 private:
  // Into a child of a struct, or else into a dictionary.
  struct Step {
    std::size_t child = 0;
    std::optional<ArrowType> index;
  };

  const ArrowSchema& enter(const ArrowSchema& parent, std::size_t child);
  const ArrowSchema* find(const ArrowSchema& parent, std::string_view name);

  std::string name_;
  std::vector<Step> steps_;
  ArrowType type_;
};

// Buffers need not be aligned.
template <class T>
T arrow_item(const void* buffer, std::int64_t place) {
  T item;
  __builtin_memcpy(&item, static_cast<const char*>(buffer) + place * sizeof(T), sizeof(T));
  return item;
}

inline bool arrow_bit(const void* buffer, std::int64_t place) {
  return (arrow_item<std::uint8_t>(buffer, place >> 3) >> (place & 7) & 1) != 0;
}

// Calls `use` with a zero of the C++ type in which the integers or counts of `type` are kept.
void with_arrow_integer(const ArrowType& type, auto use) {
  const bool is_signed = type.kind != ArrowType::Kind::kUnsigned;
  switch (type.bytes) {
    case 1: return is_signed ? use(std::int8_t{}) : use(std::uint8_t{});
    case 2: return is_signed ? use(std::int16_t{}) : use(std::uint16_t{});
    case 4: return is_signed ? use(std::int32_t{}) : use(std::uint32_t{});
    default: return is_signed ? use(std::int64_t{}) : use(std::uint64_t{});
  }
}

}  // namespace semcep::engine
