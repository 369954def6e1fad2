#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace semcep::model {

bool has_scheme(std::string_view reference);

// RFC 3986, section 5.2. RDF compares IRIs as they are written, so an absolute one is not normalized.
// With an empty base, every reference stays as it is.
std::string resolve_iri(std::string_view base, std::string_view reference);

// False if it has a character that RDF files cannot hold in an IRI, even as an escape.
bool is_writable_iri(std::string_view iri);

// The IRI by which an event or one of its columns is known in RDF.
std::string iri_of_name(std::string_view vocabulary, std::string_view name);

std::string file_iri(const std::string& path);
// The reverse. Empty unless it names a file of this machine.
std::optional<std::string> file_path(std::string_view iri);

}  // namespace semcep::model
