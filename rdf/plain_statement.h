#pragma once

#include <memory_resource>
#include <string_view>
#include <vector>

#include "rdf/piece.h"

namespace semcep::rdf {

// A shortcut past Serd for what programs write: one statement of TriG or N-Quads in ASCII, without escapes,
// long strings, collections or relative IRIs. It finds no mistakes; it only declines, and then Serd judges.
//
// Returns the length of the statement at the start of `text`, or 0 if it declines. The new quads borrow from
// `text` and `memory`. Labels are as written, and the nodes in brackets are `-1`, `-2` and so on.
std::size_t read_plain_statement(std::string_view text, Syntax syntax, const Prefixes& prefixes,
                                 std::pmr::memory_resource& memory, std::vector<Quad>& quads);

// A copy of `head` and `tail`, joined.
inline std::string_view joined_in(std::pmr::memory_resource& memory, std::string_view head,
                                  std::string_view tail = {}) {
  auto* const text = static_cast<char*>(memory.allocate(head.size() + tail.size() + 1, 1));
  tail.copy(text + head.copy(text, head.size()), tail.size());
  return {text, head.size() + tail.size()};
}

}  // namespace semcep::rdf
