#include <algorithm>
#include <cctype>

#include "patterns/compile.h"
#include "tests/fuzz/target.h"

namespace semcep::tests {

void fuzz(std::string_view input) {
  // It would open whatever path the fuzzer has made up.
  const auto upper = [](unsigned char letter) { return std::toupper(letter); };
  if (!std::ranges::search(input, std::string_view("INCLUDE"), {}, upper).empty()) return;

  model::TermTable terms;
  const auto compilation = patterns::compile_text(std::string(input), "p.cep", {}, terms);
  for (const model::Diagnostic& diagnostic : compilation.diagnostics) {
    require(diagnostic.span.begin <= input.size() && diagnostic.span.end <= input.size(),
            "a message points into the text");
    require(!diagnostic.message.empty(), "a message says something");
  }
  require(compilation.render_diagnostics().find('\x1b') == std::string::npos,
          "no escape sequence reaches the terminal");
}

}  // namespace semcep::tests
