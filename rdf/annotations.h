#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rdf/reader.h"

namespace semcep::rdf {

// Serd is shown `s p o {| ... |}` as `s p o , [ ... ]`. This follows its statements, to know the triple that
// the node in those brackets stands for.
class Annotations {
 public:
  void start_part() {
    lists_.clear();
    open_.clear();
    type_.reset();
  }
  // An asserted triple. `opens_list` if its object is the head of a collection whose members follow.
  void follow(const Quad& quad, bool opens_list);
  // After the `]` of a node with properties.
  void end_brackets(std::string_view label);

  [[nodiscard]] bool is_open() const { return !open_.empty(); }
  // What the next annotation is about; none just after another.
  [[nodiscard]] std::optional<model::TermView> last_object() const;
  void open(std::string_view label, std::string quoted_text);
  // The quoted triple if `subject` stands for one, else itself. Valid until the next `open`.
  [[nodiscard]] model::TermView resolved(const model::TermView& subject) const;

 private:
  struct List {
    std::string head;
    std::string cell;
  };
  struct Annotation {
    std::string label;
    std::string quoted_text;
  };

  void keep(const model::TermView& object);

  std::optional<model::TermType> type_;  // of the last object
  std::string text_;
  std::string datatype_;
  std::string language_;
  std::vector<List> lists_;  // those that are open
  std::vector<Annotation> open_;
};

}  // namespace semcep::rdf
