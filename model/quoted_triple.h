#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "model/term.h"

// The text of a quoted triple (RDF-star) is its N-Triples-star spelling, `<< s p o >>`, with one
// spelling for each term, so that equal triples have equal texts.
namespace semcep::model {

class TermTable;
class Value;

// How many quoted triples one term may consist of, itself included. It bounds depth and width alike.
inline constexpr std::size_t kMaxQuotedTriples = 64;

[[nodiscard]] std::string quoted_text(const TermView& subject, const TermView& predicate,
                                      const TermView& object);

// How many quoted triples it consists of; none for any other term.
[[nodiscard]] std::size_t count_quoted(const TermView& term);

// The term with each blank node, itself or one inside it, labelled by `label_for`. It may borrow from
// `scratch`.
using Relabeller = std::function<std::string(std::string_view label)>;
[[nodiscard]] TermView relabelled(const TermView& term, const Relabeller& label_for, std::string& scratch);

// Whether it is or holds a blank node whose label starts with `prefix`.
[[nodiscard]] bool has_blank(Value term, const TermTable& terms, std::string_view prefix = {});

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
