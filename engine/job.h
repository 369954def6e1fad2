#pragma once

#include <vector>

#include "engine/run.h"
#include "kb/knowledge.h"
#include "kb/ontology.h"
#include "patterns/compile.h"
#include "planner/demand.h"

namespace semcep::engine {

// A program made ready to run with some options. It opens no input and no knowledge.
class Job {
 public:
  // Throws model::Error for a wrong program or a wrong call. Warnings go to `notify`.
  explicit Job(const RunOptions& options);

  [[nodiscard]] std::vector<model::ResultSchema> schemas() const;

  model::TermTable terms;
  patterns::Wordings wordings;
  patterns::Program program;
  kb::Ontology ontology;
  std::vector<std::size_t> emitted;  // producers
  planner::Demand demand;            // of those, and of the statements that they read
  std::vector<kb::SourceLocation> knowledge;
};

// With its diagnostics, whether or not it has errors.
patterns::Compilation compile_program(const RunOptions& options, model::TermTable& terms);

// "did you mean ...?" for a near miss, else a list of the `known` names, which are `what`.
std::string hint_for_name(const std::string& name, const std::vector<std::string>& known,
                          std::string_view what);

kb::KnowledgeOptions knowledge_options(const Job& job, const RunOptions& options);

}  // namespace semcep::engine
