#include "reasoning/rules/operations.h"

#include <algorithm>
#include <span>
#include <utility>

namespace semcep::reasoning {
namespace {

using Relations = std::set<RelationId>;

bool reads(const Goal& goal, const Relations& relations) {
  return goal.kind == Goal::Kind::kFact && !goal.is_bridge && relations.contains(goal.relation);
}

bool reads_any(const Clause& clause, const Relations& relations) {
  return std::ranges::any_of(clause.goals, [&](const Goal& goal) { return reads(goal, relations); });
}

Relations with_consequences(Relations relations, const std::vector<Clause>& clauses) {
  for (std::size_t before = 0; before != relations.size();) {
    before = relations.size();
    for (const Clause& clause : clauses) {
      if (reads_any(clause, relations)) relations.insert(clause.head);
    }
  }
  return relations;
}

class SecondDerivation {
 public:
  SecondDerivation(Writer& writer, std::vector<Clause> rules, std::map<RelationId, RelationId> stored)
      : writer_(writer), rules_(std::move(rules)), copies_(std::move(stored)) {
    for (const auto& [relation, old] : copies_) changing_.insert(relation);
    changing_ = with_consequences(std::move(changing_), rules_);
  }

  void redirect(Clause& clause) {
    for (Goal& goal : clause.goals) {
      if (reads(goal, changing_)) goal.relation = copy_of(goal.relation);
    }
  }

  // Its choices obey the constraints and weights that bear on them, and these may read further choices.
  void finish() {
    Relations open;
    const PlainProgram own{writer_.program.relations, rules_};
    for (const Stratum& stratum : strata_of(own)) {
      if (stratum.is_open) open.insert(stratum.relations.begin(), stratum.relations.end());
    }
    std::vector<bool> is_copied(rules_.size());
    for (bool goes_on = true; std::exchange(goes_on, false);) {
      Relations chosen = open;
      std::erase_if(chosen, [this](RelationId relation) { return !copies_.contains(relation); });
      chosen = with_consequences(std::move(chosen), rules_);
      for (std::size_t index = 0; index < rules_.size(); ++index) {
        const Clause& rule = rules_[index];
        const bool is_needed = copies_.contains(rule.head) || (judges(rule) && reads_any(rule, chosen));
        if (!is_needed || is_copied[index] || !changing_.contains(rule.head)) continue;
        add_copy(rule);
        goes_on = is_copied[index] = true;
      }
    }
  }

 private:
  [[nodiscard]] bool judges(const Clause& clause) const {
    return clause.head == PlainProgram::kViolated || writer_.program.relations[clause.head].is_weighted;
  }

  void add_copy(Clause clause) {
    if (clause.head != PlainProgram::kViolated) clause.head = copy_of(clause.head);
    redirect(clause);
    writer_.program.clauses.push_back(std::move(clause));
  }

  RelationId copy_of(RelationId relation) {
    if (copies_.contains(relation)) return copies_.at(relation);
    RelationSpec spec = writer_.program.relations[relation];
    spec.name += " before changes";
    spec.is_belief = false;
    spec.original = relation;
    return copies_[relation] = writer_.relation(std::move(spec)).first;
  }

  Writer& writer_;
  std::vector<Clause> rules_;
  std::map<RelationId, RelationId> copies_;
  Relations changing_;
};

}  // namespace

void let_operations_see_the_past(Writer& writer, std::size_t first, std::map<RelationId, RelationId> stored,
                                 const std::set<RelationId>& operations) {
  const std::span own = std::span(writer.program.clauses).subspan(first);
  std::vector<Clause> rules;
  for (const Clause& clause : own) {
    if (!operations.contains(clause.head) && !stored.contains(clause.head)) rules.push_back(clause);
  }
  SecondDerivation past(writer, std::move(rules), std::move(stored));
  for (Clause& clause : own) {
    if (operations.contains(clause.head)) past.redirect(clause);
  }
  past.finish();
}

}  // namespace semcep::reasoning
