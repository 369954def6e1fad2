#include "reasoning/rules/plain.h"

#include "model/components.h"

namespace semcep::reasoning {

std::vector<Stratum> strata_of(const PlainProgram& program) {
  model::Needs needs(program.relations.size());
  for (const Clause& clause : program.clauses) {
    for (const Goal& goal : clause.goals) {
      if (goal.kind == Goal::Kind::kFact) needs[clause.head].push_back(goal.relation);
    }
  }
  const model::Components components = model::components_of(needs);
  std::vector<Stratum> strata;
  strata.reserve(components.members.size());
  for (const std::vector<std::size_t>& members : components.members) strata.push_back({members});
  for (const Clause& clause : program.clauses) {
    Stratum& stratum = strata[components.of_node[clause.head]];
    stratum.clauses.push_back(&clause);
    stratum.is_open |= clause.is_choice;
    for (const Goal& goal : clause.goals) {
      if (goal.kind != Goal::Kind::kFact ||
          components.of_node[goal.relation] != components.of_node[clause.head])
        continue;
      stratum.is_recursive = true;
      stratum.is_open |= goal.negated;
    }
  }
  std::erase_if(strata, [](const Stratum& stratum) { return stratum.clauses.empty(); });
  return strata;
}

}  // namespace semcep::reasoning
