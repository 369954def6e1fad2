#include "kb/endpoint/results.h"

#include <array>

#include "tests/fuzz/target.h"

namespace semcep::tests {

void fuzz(std::string_view input) {
  const std::array<std::string, 2> columns{"a", "b"};
  for (const bool from_virtuoso : {false, true}) {
    model::TermTable terms;
    try {
      const auto results =
          kb::endpoint::read_results(std::string(input), {columns, "r", from_virtuoso}, terms);
      for (const model::Value value : results.rows.cells()) {
        require(!value.is_bound() || terms.to_ntriples(value).find('\n') == std::string::npos,
                "a term from a server stays on its line");
      }
    } catch (const kb::endpoint::MalformedResults& error) {
      require(std::string_view(error.what()).find('\x1b') == std::string::npos,
              "no escape sequence reaches the terminal");
      return;
    }
  }
}

}  // namespace semcep::tests
