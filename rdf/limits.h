#pragma once

#include <cstddef>

namespace semcep::rdf {

// The text from one triple of a file to the next. It bounds what a string that is never closed holds in
// memory.
inline constexpr std::size_t kLongestTriple = std::size_t{64} << 20;

}  // namespace semcep::rdf
