#include "engine/files_read.h"

#include <filesystem>

#include "connectors/source.h"
#include "connectors/url.h"
#include "engine/compile_options.h"
#include "engine/named_source.h"

namespace semcep::engine {

std::vector<std::string> files_read_by(const RunOptions& options) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  std::vector<std::string> files{options.plan};
  const auto add_knowledge = [&](const std::string& location) {
    files.push_back(location);
    for (const fs::path& in_store : fs::directory_iterator(location, unknown)) files.push_back(in_store);
  };
  // A pipe could not be read again for the run.
  if (fs::is_regular_file(options.program, unknown)) {
    model::TermTable terms;
    const patterns::Compilation compilation =
        patterns::compile_file(options.program, compile_options(options.params, options.knowledge), terms);
    files.insert(files.end(), compilation.paths.begin(), compilation.paths.end());
    files.insert(files.end(), compilation.program.ontologies.begin(), compilation.program.ontologies.end());
    for (const patterns::KnowledgeSource& source : compilation.program.knowledge)
      add_knowledge(source.location);
  }
  for (const std::string& argument : options.knowledge) add_knowledge(split_name(argument).location);
  for (const std::string& argument : options.inputs) {
    const std::string location = split_name(argument).location;
    std::ranges::move(connectors::files_of(location), std::back_inserter(files));
    if (location.starts_with("follow:")) files.push_back(connectors::Url(location).path);
  }
  return files;
}

}  // namespace semcep::engine
