// Serd knows no RDF-star, so it is shown each quoted triple as an IRI that holds the triple's text. The IRI's
// scheme is drawn at random for each process and never leaves the parser, so no document can write one.
#pragma once

#include <string>
#include <string_view>

namespace semcep::rdf {

// Without the angle brackets.
std::string stand_in_for(std::string_view quoted_text);
bool is_stand_in(std::string_view iri);
// Puts the triple's text in `text`, and returns it.
std::string_view quoted_text_of(std::string_view stand_in, std::string& text);

}  // namespace semcep::rdf
