#pragma once

#include <string>

#include "rdf/reader.h"

namespace semcep::rdf {

// Spells quads in N-Triples, N-Quads, Turtle or TriG. The last two say only once what neighbours share.
// A quad may have a graph only where the syntax has them.
class QuadPrinter {
 public:
  explicit QuadPrinter(Syntax syntax) : abbreviates_(syntax == Syntax::kTurtle || syntax == Syntax::kTrig) {}

  void append(std::string& out, const Quad& quad);
  // Closes what is open.
  void finish(std::string& out);

 private:
  struct Context {
    std::string graph;
    std::string subject;
    std::string predicate;
  };

  void append_abbreviated(std::string& out, const Quad& quad);

  bool abbreviates_;
  Context open_;
  Context next_;
};

}  // namespace semcep::rdf
