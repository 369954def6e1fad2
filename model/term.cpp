#include "model/term.h"

#include <fmt/core.h>

#include "model/text.h"

namespace semcep::model {
namespace {

void append_iri(std::string& out, std::string_view iri) {
  out += '<';
  for (const char c : iri) {
    if (static_cast<unsigned char>(c) <= ' ' ||
        std::string_view("<>\"{}|^`\\").find(c) != std::string_view::npos) {
      out += fmt::format("\\u{:04X}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  out += '>';
}

}  // namespace

void append_ntriples(std::string& out, const TermView& term) {
  switch (term.type) {
    case TermType::kIri: append_iri(out, term.text); break;
    case TermType::kBlank: out.append("_:").append(term.text); break;
    case TermType::kTriple: out.append(term.text); break;
    case TermType::kLiteral:
      append_json_string(out, term.text);  // its escapes are N-Triples' too
      if (!term.language.empty()) {
        out.append("@").append(term.language);
      } else if (!term.datatype.empty()) {
        append_iri(out.append("^^"), term.datatype);
      }
  }
}

}  // namespace semcep::model
