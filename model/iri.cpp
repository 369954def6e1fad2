#include "model/iri.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include <fmt/core.h>

#include "model/text.h"
#include "model/unicode.h"

namespace semcep::model {
namespace {

constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

// Removes and returns what comes before the first of `delimiters` at or after `from`.
std::string_view take_until(std::string_view& text, std::string_view delimiters, std::size_t from = 0) {
  const std::string_view head = text.substr(0, text.find_first_of(delimiters, from));
  text.remove_prefix(head.size());
  return head;
}

// Each part keeps its punctuation, so that an empty one is absent.
struct Parts {
  explicit Parts(std::string_view iri) {
    if (has_scheme(iri)) scheme = iri.substr(0, iri.find(':') + 1);
    iri.remove_prefix(scheme.size());
    if (iri.starts_with("//")) authority = take_until(iri, "/?#", 2);
    path = take_until(iri, "?#");
    query = take_until(iri, "#");
    fragment = iri;
  }
  std::string_view scheme, authority, path, query, fragment;
};

std::string without_dot_segments(std::string_view path) {
  std::string result;
  while (!path.empty()) {
    const std::string_view segment = take_until(path, "/", 1);
    if (segment == "." || segment == "..") {
      path.remove_prefix(path.empty() ? 0 : 1);
    } else if (segment == "/." || segment == "/..") {
      const std::size_t slash = result.rfind('/');
      if (segment == "/..") result.resize(slash == std::string::npos ? 0 : slash);
      if (path.empty()) result += '/';
    } else {
      result += segment;
    }
  }
  return result;
}

}  // namespace

bool has_scheme(std::string_view reference) {
  const auto* const end = std::ranges::find_if_not(
      reference, [](char c) { return is_letter(c) || is_digit(c) || c == '+' || c == '-' || c == '.'; });
  return end != reference.end() && *end == ':' && is_letter(reference.front());
}

std::string resolve_iri(std::string_view base, std::string_view reference) {
  if (base.empty() || has_scheme(reference)) return std::string(reference);
  const Parts from(base);
  Parts to(reference);
  std::string path;
  if (!to.authority.empty() || to.path.starts_with('/')) {
    path = without_dot_segments(to.path);
  } else if (to.path.empty()) {
    path = from.path;
    if (to.query.empty()) to.query = from.query;
  } else {
    const bool at_root = !from.authority.empty() && from.path.empty();
    path = at_root ? "/" : from.path.substr(0, from.path.rfind('/') + 1);
    path = without_dot_segments(path.append(to.path));
  }
  if (to.authority.empty()) to.authority = from.authority;
  return fmt::format("{}{}{}{}{}", from.scheme, to.authority, path, to.query, to.fragment);
}

bool is_writable_iri(std::string_view iri) {
  return iri.find_first_of(std::string_view(" \t\r\n<>\0", 7)) == std::string_view::npos;
}

// An event may be named `:Fire`, which is already in the vocabulary.
std::string iri_of_name(std::string_view vocabulary, std::string_view name) {
  std::string iri(vocabulary);
  for (name.remove_prefix(name.starts_with(':') ? 1 : 0); !name.empty();) {
    const auto [code, length] = first_character(name);
    const std::string_view bytes = name.substr(0, std::max<std::size_t>(1, length));
    name.remove_prefix(bytes.size());
    if (code >= 0x80 ? !is_control(code) : is_alphanumeric(code) || code == '_' || code == '-') {
      iri += bytes;
    } else {
      for (const unsigned char byte : bytes) iri += fmt::format("%{:02X}", byte);
    }
  }
  return iri;
}

std::string file_iri(const std::string& path) {
  std::string iri = "file://";
  for (const char c : std::filesystem::absolute(path).lexically_normal().string()) {
    const bool plain = is_letter(c) || is_digit(c) ||
                       std::string_view("/-._~!$&'()*+,;=:@").find(c) != std::string_view::npos;
    iri += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return iri;
}

std::optional<std::string> file_path(std::string_view iri) {
  const Parts parts(iri);
  const bool is_local =
      parts.authority.empty() || parts.authority == "//" || parts.authority == "//localhost";
  if (!equal_ignoring_case(parts.scheme, "file:") || !is_local || !parts.path.starts_with('/'))
    return std::nullopt;
  std::string path;
  for (std::string_view rest = parts.path; !rest.empty();) {
    unsigned char byte = 0;
    const bool escaped = rest.size() >= 3 && rest.front() == '%' &&
                         std::from_chars(rest.data() + 1, rest.data() + 3, byte, 16).ptr == rest.data() + 3 &&
                         byte != 0;
    path += escaped ? static_cast<char>(byte) : rest.front();
    rest.remove_prefix(escaped ? 3 : 1);
  }
  return path;
}

}  // namespace semcep::model
