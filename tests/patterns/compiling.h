#pragma once

#include <string>

#include <catch2/catch.hpp>

#include "patterns/compile.h"

namespace semcep::tests {

inline const std::string kDeclarations = R"(PREFIX : <http://example.org/>
STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE, volume INTEGER, company IRI)
STREAM news (title STRING, symbol STRING, time TIMESTAMP)
)";

// Compiles statements after kDeclarations, and requires that they have no error.
class Compiled {
 public:
  explicit Compiled(const std::string& statements, const patterns::CompileOptions& options = {})
      : result_(patterns::compile_text(kDeclarations + statements, "rules/main.cep", options, terms)) {
    INFO(result_.render_diagnostics());
    REQUIRE_FALSE(result_.has_errors());
  }

  [[nodiscard]] const patterns::Program& program() const { return result_.program; }
  [[nodiscard]] const patterns::ComplexEvent& event() const { return program().complex_events.back(); }

  model::TermTable terms;

 private:
  patterns::Compilation result_;
};

}  // namespace semcep::tests
