#pragma once

#include <string>
#include <string_view>

namespace semcep::rdf {

bool has_scheme(std::string_view reference);

// RFC 3986, section 5.2, for a reference without a scheme. Serd's own resolver keeps inner dot segments.
std::string resolve(std::string_view base, std::string_view reference);

std::string file_iri(const std::string& path);

}  // namespace semcep::rdf
