#pragma once

#include <string>

namespace semcep::kb {

// Whether a source's location is the URL of a SPARQL endpoint.
bool is_endpoint(std::string_view location);

// A location as it may be printed: a URL loses its user, password and query, which may hold secrets.
std::string shown_location(std::string_view location);

}  // namespace semcep::kb
