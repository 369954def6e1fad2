#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/term_table.h"
#include "patterns/program.h"
#include "patterns/wording.h"

namespace semcep::patterns {

struct CompileOptions {
  std::map<std::string, std::string> params;  // as `--param` gives them
  std::vector<std::string> knowledge_names;   // named by `--kb`, so SERVICE may use them
  // If given, INCLUDE, KNOWLEDGE and ONTOLOGY may write only these names, each of which stands for a
  // location.
  std::optional<std::map<std::string, std::string>> resources;
  // The triples of the RDF file after `RULES ... FROM`. It throws model::DataError.
  std::function<std::vector<std::array<model::Value, 3>>(const std::string& path, model::TermTable& terms)>
      read_triples;
};

struct Compilation {
  Program program;                             // fit to run only if there is no error
  std::vector<model::Diagnostic> diagnostics;  // in the order of the text
  std::vector<std::string> paths;              // of the program and all that it includes
  Wordings wordings;

  [[nodiscard]] bool has_errors() const;
  [[nodiscard]] std::string render_diagnostics() const;
};

// Both throw model::UsageError for a param that is unknown or unfit, the first also for a file it cannot
// read.
Compilation compile_file(const std::string& path, const CompileOptions& options, model::TermTable& terms);
// `path` names the text in messages, and other files are found beside it.
Compilation compile_text(std::string text, const std::string& path, const CompileOptions& options,
                         model::TermTable& terms);

}  // namespace semcep::patterns
