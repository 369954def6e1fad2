#include "engine/check.h"

#include "engine/compile_options.h"

namespace semcep::engine {

CheckReport check(const CheckOptions& options) {
  model::TermTable terms;
  const patterns::Compilation compilation =
      patterns::compile_file(options.program, compile_options(options.params, options.knowledge), terms);

  CheckReport report{.diagnostics = compilation.render_diagnostics()};
  for (const model::Diagnostic& diagnostic : compilation.diagnostics) {
    ++(diagnostic.severity == model::Severity::kError ? report.errors : report.warnings);
  }
  return report;
}

}  // namespace semcep::engine
