#include "kb/entailment/estimates.h"

#include <algorithm>

#include "kb/entailment/matching.h"

namespace semcep::kb::entailment {
namespace {

constexpr int kRemoteQuestions = 6;
constexpr int kLocalQuestions = 4000;
constexpr int kMaxDepth = 2;
// Guesses.
constexpr double kShareThatPasses = 0.5;
constexpr double kGrowthByRules = 4;
constexpr double kManyTriples = 1e6;  // so that nobody fetches all of what was not counted

struct Question {
  [[nodiscard]] bool has(std::size_t place) const {
    return pattern[place].is_bound() || (place == kSubject ? subject_known : object_known);
  }

  Triple pattern;
  bool subject_known = false;
  bool object_known = false;
};

class Estimator {
 public:
  Estimator(RuleSet& rules, const Base& base)
      : rules_(rules), base_(base), questions_(base.is_remote ? kRemoteQuestions : kLocalQuestions) {}

  double entailed(const Question& question, int depth) {
    if (!rules_.may_derive(question.pattern)) return stated(question);
    if (rules_.is_open(question.pattern)) return kGrowthByRules * (1 + stated(question));
    if (question.has(kSubject) && question.has(kObject)) return kShareThatPasses;
    const Definition& definition = rules_.definition_of(*rules_.relation_of(question.pattern));
    const double included = of_sources(definition, question);
    double triples = std::max(included, kShareThatPasses);
    for (const Definition::Clause& clause : definition.clauses) {
      if (clause.rule->is_transitivity) {
        triples += kGrowthByRules * included;
      } else {
        triples += question.has(kSubject) ? kGrowthByRules : of_rule(*clause.rule->rule, depth);
      }
    }
    return triples;
  }

 private:
  double stated(const Question& question) {
    if (questions_-- <= 0) return unasked(question);
    const auto node = [&](sparql::Slot place) {
      return sparql::Node{question.pattern[place].is_bound() ? sparql::kNoSlot : place,
                          question.pattern[place]};
    };
    const auto own = static_cast<double>(rules_.triples().count(question.pattern));
    return (question.subject_known || question.object_known ? std::min(own, 1.0) : own) +
           base_.dataset->default_graph().estimate({node(kSubject), node(kPredicate), node(kObject)},
                                                   question.subject_known, question.object_known);
  }

  static double unasked(const Question& question) {
    return question.has(kSubject) || question.object_known ? 1 : kManyTriples;
  }

  double of_sources(const Definition& definition, const Question& question) {
    double triples = 0;
    const auto add = [&](const Question& source) {
      if (questions_ >= 0) triples += stated(source);  // the first that is not asked stands for the rest
    };
    if (questions_ < 0) return unasked(question);
    for (const Relation* source : definition.classes.relations) add({source->pattern});
    Question source = definition.relation->is_class() ? Question{} : question;
    for (const Definition::Sources& sources : definition.properties) {
      for (const Relation* property : sources.relations) {
        source.pattern[kPredicate] = property->name();
        add(source);
      }
      std::swap(source.pattern[kSubject], source.pattern[kObject]);
      std::swap(source.subject_known, source.object_known);
    }
    return triples;
  }

  // As many as its rarest triple has.
  double of_rule(const sparql::Rule& rule, int depth) {
    double fewest = kManyTriples;
    if (depth == kMaxDepth || questions_ <= 0) return fewest;
    for (const sparql::TriplePattern& triple : rule.body)
      fewest = std::min(fewest, entailed({constants_of(triple)}, depth + 1));
    return fewest;
  }

  RuleSet& rules_;
  const Base& base_;
  int questions_;  // that are left
};

}  // namespace

double estimate_entailed(RuleSet& rules, const Base& base, const Triple& pattern, bool subject_known,
                         bool object_known) {
  return Estimator(rules, base).entailed({pattern, subject_known, object_known}, 0);
}

}  // namespace semcep::kb::entailment
