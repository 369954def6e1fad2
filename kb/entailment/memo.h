#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "kb/entailment/goals.h"

namespace semcep::kb::entailment {

// What the knowledge entails, worked out on demand and remembered. It forgets it all when it outgrows its
// budget, and when terms have been reclaimed. Use it on one thread at a time.
class Memo {
 public:
  // One pattern's goals may exceed `budget` bytes, until the next is asked for.
  Memo(RuleSet& rules, Base base, const model::TermTable& terms, std::size_t budget);
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;

  [[nodiscard]] RuleSet& rules() const { return rules_; }
  [[nodiscard]] const Base& base() const { return base_; }

  struct Question {
    Triple pattern;
    std::size_t number = 0;  // the caller's own
  };
  // Visits the triples that fit each pattern, with its number. `visit` must not use this.
  void match(std::span<const Question> questions,
             const std::function<void(std::size_t, const Triple&)>& visit);

  // False if no entailed triple has this subject or object.
  bool may_mention(model::Value term);
  double estimate(const sparql::TriplePattern& triple, bool subject_known, bool object_known);

 private:
  // Numbers by key.
  struct Figures {
    explicit Figures(std::size_t width) : keys(width) {}
    double of(sparql::Row key, const auto& compute);

    sparql::RowSet keys;
    std::vector<double> values;
  };

  void forget_if_due();

  RuleSet& rules_;
  Base base_;
  const model::TermTable& terms_;
  std::size_t budget_;
  std::uint64_t epoch_;
  std::optional<Goals> goals_;
  std::vector<Goals::Id> demanded_;
  Figures mentions_{1};
  Figures estimates_{5};
};

}  // namespace semcep::kb::entailment
