#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string_view>
#include <vector>

#include "rdf/piece.h"

namespace semcep::rdf {

// Of TriG: a directive, a whole graph in braces, or triples up to their dot. Of N-Quads: a line.
struct Statement {
  std::string_view text;  // empty for an empty line of N-Quads
  std::uint64_t line = 0;
  // Written labels are kept. Those of nodes in brackets are good for this statement alone.
  std::vector<Quad> quads;
  std::optional<Mistake> mistake;  // then there are no quads; its line is the document's
};

// Reads TriG or N-Quads as it arrives: a statement is given as soon as its end is there, and a mistake
// spoils only its own.
class StatementReader {
 public:
  // Unless the document is line-based, it is TriG until a statement shows that it is N-Quads.
  explicit StatementReader(const Document& document);

  // Takes a statement from the start of `text`, and is null if none is whole yet. `last` says that no text
  // follows. The statement is valid until the next call, and borrows from `text`.
  const Statement* take(std::string_view& text, bool last);

  [[nodiscard]] bool is_line_based() const { return syntax_ == Syntax::kNQuads; }
  // Of the text that has not been taken.
  [[nodiscard]] std::uint64_t line() const { return line_; }

 private:
  enum class Gap : std::uint8_t { kPassed, kEmptyLine, kUnfinished };

  Gap pass_gap(std::string_view& text, bool last);
  void read_with_serd(std::string_view text);
  std::optional<Mistake> try_serd(std::string_view text, Syntax syntax);
  model::TermView kept(model::TermView term, Syntax syntax);

  Syntax syntax_;
  bool may_be_quads_ = true;
  Declarations declarations_;
  std::uint64_t line_ = 1;
  bool line_is_empty_ = true;
  Statement statement_;
  std::vector<char> first_memory_;
  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace semcep::rdf
