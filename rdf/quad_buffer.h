#pragma once

#include <string>
#include <vector>

#include "rdf/reader.h"

namespace semcep::rdf {

// Copies of quads, for a sink that gets them later.
class QuadBuffer {
 public:
  void add(const Quad& quad);
  void clear();
  [[nodiscard]] std::size_t size() const { return size_; }
  void replay(const QuadSink& sink) const;

 private:
  struct Term {
    model::TermType type;
    bool is_last;  // of its quad
    std::size_t text;
    std::size_t datatype;
    std::size_t language;
  };

  void add(const model::TermView& term, bool is_last);

  std::vector<Term> terms_;  // with the sizes of their parts, which follow one another in `texts_`
  std::string texts_;
  std::size_t size_ = 0;
};

}  // namespace semcep::rdf
