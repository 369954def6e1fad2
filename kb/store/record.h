#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <string_view>

namespace semcep::kb {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

// A term's number in one store. It never changes, and never leaves kb/.
using Id = std::uint32_t;
inline constexpr Id kNoId = 0;
inline constexpr Id kFirstTerm = 2;
inline constexpr Id kMaxId = ~Id{0};  // above all terms

// A named graph goes by its name's id.
inline constexpr Id kUnionGraph = 0;
inline constexpr Id kUnnamedGraph = 1;

// Subject, predicate and object, or a rotation of them.
using Triple = std::array<Id, 3>;

struct Record {
  Id graph = kUnionGraph;
  Triple triple{};
  friend auto operator<=>(const Record&, const Record&) = default;
};

// Ids as the key of a table: big-endian, so that bytes sort as the numbers do.
template <std::size_t kCount>
class Key {
 public:
  explicit Key(std::array<Id, kCount> ids) : swapped_(ids) {
    for (Id& id : swapped_) id = __builtin_bswap32(id);
  }
  operator std::string_view() const {
    return {reinterpret_cast<const char*>(swapped_.data()), sizeof swapped_};
  }

  static std::array<Id, kCount> ids_of(std::string_view key) {
    std::array<Id, kCount> ids{};
    key.copy(reinterpret_cast<char*>(ids.data()), sizeof ids);
    return Key(ids).swapped_;
  }

 private:
  std::array<Id, kCount> swapped_;
};

}  // namespace semcep::kb
