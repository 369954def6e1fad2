#pragma once

#include <string>
#include <vector>

#include "patterns/compile.h"

namespace semcep::patterns {

struct StatementText {
  model::Span span;
  std::string text;
  bool is_prologue = false;  // BASE or PREFIX
  std::string param;         // that it declares
};

// The statements of a program and of all that it includes, in the order in which they take effect. `options`
// are those that it was compiled with. It reads the included files again.
std::vector<StatementText> statement_texts(const Program& program, const CompileOptions& options);

}  // namespace semcep::patterns
