#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace semcep::model {

enum class TermType : std::uint8_t { kIri, kBlank, kLiteral, kTriple };

// An RDF term spelled out, as it crosses the edges of the engine. It borrows its texts.
struct TermView {
  TermType type = TermType::kIri;
  std::string_view text;      // the IRI, the label without `_:`, the lexical form, or `quoted_text`
  std::string_view datatype;  // empty for a simple literal, and for one with a language
  std::string_view language;

  friend bool operator==(const TermView&, const TermView&) = default;
};

// Appends the term as N-Triples writes it, which is also valid in Turtle and SPARQL.
void append_ntriples(std::string& out, const TermView& term);

}  // namespace semcep::model
