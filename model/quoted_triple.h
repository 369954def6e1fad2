#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "model/term.h"

// The text of a quoted triple (RDF-star) is its N-Triples-star spelling, `<< s p o >>`, with one
// spelling for each term, so that equal triples have equal texts.
namespace semcep::model {

// How many quoted triples one term may consist of, itself included. It bounds depth and width alike.
inline constexpr std::size_t kMaxQuotedTriples = 64;

[[nodiscard]] std::string quoted_text(const TermView& subject, const TermView& predicate,
                                      const TermView& object);

// The subject, predicate and object in a text of `quoted_text`, from which they may borrow.
// Throws a DataError for any other text.
class QuotedParts {
 public:
  explicit QuotedParts(std::string_view text);
  QuotedParts(const QuotedParts&) = delete;
  QuotedParts& operator=(const QuotedParts&) = delete;

  [[nodiscard]] const TermView& operator[](std::size_t position) const { return parts_[position]; }

 private:
  std::array<TermView, 3> parts_;
  std::array<std::string, 3> texts_;
  std::string datatype_;
};

}  // namespace semcep::model
