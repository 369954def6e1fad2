#include "engine/check.h"

#include "engine/named_source.h"
#include "patterns/compile.h"

namespace semcep::engine {

CheckReport check(const CheckOptions& options) {
  const patterns::CompileOptions compile_options{options.params, names_in(options.knowledge)};
  model::TermTable terms;
  const patterns::Compilation compilation = patterns::compile_file(options.program, compile_options, terms);

  CheckReport report{.diagnostics = compilation.render_diagnostics()};
  for (const model::Diagnostic& diagnostic : compilation.diagnostics) {
    ++(diagnostic.severity == model::Severity::kError ? report.errors : report.warnings);
  }
  return report;
}

}  // namespace semcep::engine
