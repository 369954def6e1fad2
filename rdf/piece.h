// Reading a document in pieces, each of whole statements.
#pragma once

#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <unordered_map>

#include "model/diagnostic.h"
#include "rdf/reader.h"

namespace semcep::rdf {

// Prefixes are a few letters, for which std::hash is slow.
struct PrefixHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return std::accumulate(text.begin(), text.end(), std::size_t{0},
                           [](std::size_t hash, char c) { return 31 * hash + c; });
  }
};
using Prefixes = std::unordered_map<std::string, std::string, PrefixHash, std::equal_to<>>;

// What the pieces so far have declared.
struct Declarations {
  std::string base;
  Prefixes prefixes;
};

// A syntax error, with the parts of its message.
struct Mistake : model::DataError {
  Mistake(const std::string& place, std::uint64_t found_line, std::string found_cause, std::string found_hint)
      : DataError(place + ": " + found_cause, found_hint),
        line(found_line),
        cause(std::move(found_cause)),
        hint(std::move(found_hint)) {}

  std::uint64_t line;
  std::string cause;
  std::string hint;
};

// As `read_quads`. Throws a Mistake, whose line is counted from 1 in the piece.
void read_piece(std::string_view text, Syntax syntax, Declarations& declarations, const QuadSink& sink);

}  // namespace semcep::rdf
