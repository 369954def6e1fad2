#include "engine/explain/as_rules.h"

#include "patterns/query_as_rules.h"
#include "patterns/rule_writer.h"

namespace semcep::engine::explain {

AsRules as_rules(const Job& job, std::size_t reasoner) {
  const patterns::Reasoner& statement = job.program.reasoners[reasoner];
  if (!statement.query) return {};
  patterns::RuleSetting setting{job.program, job.terms};
  for (const kb::SourceLocation& source : job.knowledge) setting.knowledge.push_back(source.name);
  try {
    return {.text = patterns::query_as_rules(statement, setting)};
  } catch (const patterns::Untranslatable& part) {
    return {.obstacle = std::string("it has ") + part.what()};
  }
}

}  // namespace semcep::engine::explain
