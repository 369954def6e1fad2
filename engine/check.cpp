#include "engine/check.h"

#include "patterns/compile.h"

namespace semcep::engine {

CheckReport check(const CheckOptions& options) {
  patterns::CompileOptions compile_options{.params = options.params};
  for (const std::string& source : options.knowledge) {
    const auto equals = source.find('=');
    if (equals != std::string::npos) compile_options.knowledge_names.push_back(source.substr(0, equals));
  }
  model::TermTable terms;
  const patterns::Compilation compilation = patterns::compile_file(options.program, compile_options, terms);

  CheckReport report{.diagnostics = compilation.render_diagnostics()};
  for (const model::Diagnostic& diagnostic : compilation.diagnostics) {
    ++(diagnostic.severity == model::Severity::kError ? report.errors : report.warnings);
  }
  return report;
}

}  // namespace semcep::engine
