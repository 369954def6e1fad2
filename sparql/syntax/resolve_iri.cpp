#include <algorithm>

#include "sparql/parser.h"

namespace semcep::sparql {
namespace {

// Each part keeps its delimiter, so an absent part differs from an empty one.
struct Parts {
  std::string_view scheme, authority, path, query, fragment;
};

std::string_view take(std::string_view& text, std::size_t length) {
  const std::string_view head = text.substr(0, length);
  text.remove_prefix(head.size());
  return head;
}

Parts split(std::string_view iri) {
  Parts parts;
  const std::size_t delimiter = iri.find_first_of(":/?#");
  if (delimiter != std::string_view::npos && delimiter > 0 && iri[delimiter] == ':') {
    parts.scheme = take(iri, delimiter + 1);
  }
  if (iri.starts_with("//")) parts.authority = take(iri, iri.find_first_of("/?#", 2));
  parts.path = take(iri, iri.find_first_of("?#"));
  parts.query = take(iri, iri.find('#'));
  parts.fragment = iri;
  return parts;
}

std::string without_dot_segments(std::string_view path) {
  std::string result;
  while (!path.empty()) {
    const std::string_view segment = take(path, path.find('/', 1));
    if (segment == "." || segment == "..") {
      take(path, 1);
    } else if (segment == "/." || segment == "/..") {
      if (segment == "/..") result.resize(std::max<std::size_t>(result.rfind('/') + 1, 1) - 1);
      if (path.empty()) result += '/';
    } else {
      result += segment;
    }
  }
  return result;
}

std::string merged(const Parts& base, std::string_view path) {
  if (!base.authority.empty() && base.path.empty()) return '/' + std::string(path);
  return std::string(base.path.substr(0, base.path.rfind('/') + 1)).append(path);
}

}  // namespace

std::string resolve_iri(std::string_view base, std::string_view reference) {
  Parts target = split(reference);
  // RDF compares IRIs as they are written, so an absolute one is not normalized.
  if (base.empty() || !target.scheme.empty()) return std::string(reference);
  const Parts from = split(base);
  std::string path;
  if (!target.authority.empty() || target.path.starts_with('/')) {
    path = without_dot_segments(target.path);
  } else if (!target.path.empty()) {
    path = without_dot_segments(merged(from, target.path));
  } else {
    path = from.path;
    if (target.query.empty()) target.query = from.query;
  }
  return std::string(from.scheme)
      .append(target.authority.empty() ? from.authority : target.authority)
      .append(path)
      .append(target.query)
      .append(target.fragment);
}

}  // namespace semcep::sparql
