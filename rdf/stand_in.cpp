#include "rdf/stand_in.h"

#include <random>

#include <fmt/core.h>

#include "model/text.h"

namespace semcep::rdf {
namespace {

constexpr std::string_view kSchemeStart = "quoted-";

const std::string& scheme() {
  static const std::string drawn = [] {
    std::random_device random;
    return fmt::format("{}{:x}{:x}{:x}:", kSchemeStart, random(), random(), random());
  }();
  return drawn;
}

bool needs_escape(char c) {
  const bool is_letter = model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z';
  return !is_letter && !model::is_digit(c) && c != '/' && c != '.' && c != ':';
}

}  // namespace

// An escape is `%`, and a letter for each half of the byte.
std::string stand_in_for(std::string_view quoted_text) {
  std::string iri = scheme();
  for (const char c : quoted_text) {
    if (needs_escape(c)) {
      iri += {'%', static_cast<char>('a' + (c >> 4 & 0xF)), static_cast<char>('a' + (c & 0xF))};
    } else {
      iri += c;
    }
  }
  return iri;
}

bool is_stand_in(std::string_view iri) { return iri.starts_with(kSchemeStart) && iri.starts_with(scheme()); }

std::string_view quoted_text_of(std::string_view stand_in, std::string& text) {
  text.clear();
  for (std::size_t at = scheme().size(); at < stand_in.size(); ++at) {
    if (stand_in[at] == '%') {
      text += static_cast<char>((stand_in[at + 1] - 'a') << 4 | (stand_in[at + 2] - 'a'));
      at += 2;
    } else {
      text += stand_in[at];
    }
  }
  return text;
}

}  // namespace semcep::rdf
