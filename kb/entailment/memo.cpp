#include "kb/entailment/memo.h"

#include "kb/entailment/estimates.h"
#include "kb/entailment/matching.h"

namespace semcep::kb::entailment {
namespace {

using model::Value;

constexpr std::size_t kMaxFigures = 1 << 15;

}  // namespace

double Memo::Figures::of(sparql::Row key, const auto& compute) {
  if (const auto known = keys.find(key)) return values[*known];
  const double value = compute();
  if (values.size() == kMaxFigures) *this = Figures(key.size());
  keys.add(key);
  return values.emplace_back(value);
}

Memo::Memo(RuleSet& rules, Base base, const model::TermTable& terms, std::size_t budget)
    : rules_(rules), base_(std::move(base)), terms_(terms), budget_(budget), epoch_(terms.epoch()) {}

void Memo::forget_if_due() {
  if (epoch_ != terms_.epoch()) {
    epoch_ = terms_.epoch();
    goals_.reset();
    mentions_ = Figures(mentions_.keys.rows().width());
    estimates_ = Figures(estimates_.keys.rows().width());
  }
  if (goals_ && goals_->memory() > budget_) goals_.reset();
}

void Memo::match(std::span<const Question> questions,
                 const std::function<void(std::size_t, const Triple&)>& visit) try {
  // How far a goal leads is not known beforehand, so a part of the budget is left for that.
  const std::size_t share = budget_ / 16;
  while (!questions.empty()) {
    forget_if_due();
    Goals& goals = goals_ ? *goals_ : goals_.emplace(rules_, base_);
    const std::size_t enough = goals.memory() + share;
    demanded_.clear();
    while (demanded_.size() < questions.size() && goals.memory() <= enough)
      demanded_.push_back(goals.demand(questions[demanded_.size()].pattern));
    goals.solve();
    for (std::size_t i = 0; i < demanded_.size(); ++i)
      goals.for_each_answer(demanded_[i], [&](const Triple& found) { visit(questions[i].number, found); });
    questions = questions.subspan(demanded_.size());
  }
} catch (...) {
  goals_.reset();
  throw;
}

bool Memo::may_mention(Value term) {
  if (base_.is_remote) return true;
  forget_if_due();
  return mentions_.of({&term, 1}, [&] {
    const sparql::Graph& graph = base_.dataset->default_graph();
    const sparql::Node node{.constant = term};
    return static_cast<double>(rules_.triples().mentions(term) ||
                               graph.estimate({node, {.slot = 0}, {.slot = 1}}, false, false) > 0 ||
                               graph.estimate({{.slot = 0}, {.slot = 1}, node}, false, false) > 0);
  }) > 0;
}

double Memo::estimate(const sparql::TriplePattern& triple, bool subject_known, bool object_known) {
  forget_if_due();
  const Triple pattern = constants_of(triple);
  const std::array key{pattern[kSubject], pattern[kPredicate], pattern[kObject],
                       Value::boolean(subject_known), Value::boolean(object_known)};
  return estimates_.of(
      key, [&] { return estimate_entailed(rules_, base_, pattern, subject_known, object_known); });
}

}  // namespace semcep::kb::entailment
