#include "kb/entailment/reasoner.h"

#include <algorithm>

#include "kb/entailment/event_facts.h"
#include "kb/entailment/matching.h"

namespace semcep::kb::entailment {
namespace {

using model::Table;
using model::Value;
using sparql::TriplePattern;

// The base with another default graph, which is this.
class View : public sparql::Dataset, public sparql::Graph {
 public:
  explicit View(const Memo& memo) : base_(*memo.base().dataset) {}

  [[nodiscard]] const Graph& default_graph() const final { return *this; }
  [[nodiscard]] std::vector<Value> graph_names() const final { return base_.graph_names(); }
  [[nodiscard]] const Graph* named_graph(Value name) const final { return base_.named_graph(name); }
  [[nodiscard]] const Dataset* service(Value name) const final { return base_.service(name); }

 private:
  const Dataset& base_;
};

class EntailedView final : public View {
 public:
  EntailedView(Memo& memo, std::mutex& mutex) : View(memo), memo_(memo), mutex_(mutex) {}

  // Triples in a row to which the ontology adds nothing go to the base together.
  [[nodiscard]] Table join(std::span<const TriplePattern> triples, const Table& input) const override {
    const auto is_plain = [&](const TriplePattern& triple) {
      return memo_.rules().is_plain(constants_of(triple));
    };
    Table rows = input;
    while (!triples.empty() && !rows.empty()) {
      const std::size_t plain = std::ranges::find_if_not(triples, is_plain) - triples.begin();
      rows = plain > 0 ? memo_.base().dataset->default_graph().join(triples.first(plain), rows)
                       : extend(triples.front(), rows);
      triples = triples.subspan(std::max<std::size_t>(plain, 1));
    }
    return rows;
  }

  [[nodiscard]] double estimate(const TriplePattern& triple, bool subject_known,
                                bool object_known) const override {
    const std::lock_guard lock(mutex_);
    return memo_.estimate(triple, subject_known, object_known);
  }

 private:
  [[nodiscard]] Table extend(const TriplePattern& triple, const Table& rows) const {
    std::vector<Memo::Question> questions(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) questions[row] = {filled_in(triple, rows[row]), row};
    Table result(rows.width());
    const std::lock_guard lock(mutex_);
    memo_.match(questions, [&](std::size_t row, const Triple& found) {
      if (!memo_.rules().is_hidden(triple, found)) add_match(result, rows[row], triple, found);
    });
    return result;
  }

  Memo& memo_;
  std::mutex& mutex_;
};

class EventView final : public View {
 public:
  EventView(Memo& memo, std::mutex& mutex, const Table& triples)
      : View(memo), facts_(memo, triples), mutex_(mutex) {}

  [[nodiscard]] Table join(std::span<const TriplePattern> triples, const Table& input) const override {
    if (triples.empty()) return input;
    const std::lock_guard lock(mutex_);
    Table rows = facts_.join(triples.front(), input);
    for (const TriplePattern& triple : triples.subspan(1)) {
      if (!rows.empty()) rows = facts_.join(triple, rows);
    }
    return rows;
  }

  [[nodiscard]] double estimate(const TriplePattern& triple, bool subject_known,
                                bool object_known) const override {
    const std::lock_guard lock(mutex_);
    return facts_.estimate(triple, subject_known, object_known);
  }

 private:
  mutable EventFacts facts_;
  std::mutex& mutex_;
};

}  // namespace

Reasoner::Reasoner(const Ontology* ontology, model::TermTable& terms, std::size_t budget)
    : terms_(terms), budget_(budget), rules_(ontology, terms) {}

void Reasoner::set_base(Base base) {
  dataset_ = std::make_unique<EntailedView>(memo_.emplace(rules_, std::move(base), terms_, budget_), mutex_);
}

std::unique_ptr<sparql::Dataset> Reasoner::with_event(const Table& triples) {
  return std::make_unique<EventView>(memo_.value(), mutex_, triples);
}

Table Reasoner::with_consequences(const Table& triples, std::span<const TriplePattern> wanted) {
  const std::lock_guard lock(mutex_);
  EventFacts facts(memo_.value(), triples);
  Table all = triples;
  for (const TriplePattern& triple : wanted) facts.add_own(triple, all);
  all.remove_duplicates();
  return all;
}

bool Reasoner::is_plain(sparql::Pattern pattern) const {
  bool plain = true;
  const auto check = [&](const sparql::Pattern& part) {
    for (const TriplePattern& triple : part.triples)
      plain = plain && triple.path == nullptr && rules_.is_plain(constants_of(triple));
  };
  sparql::walk(pattern, {.pattern = check});
  return plain;
}

}  // namespace semcep::kb::entailment
