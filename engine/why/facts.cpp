#include "engine/why/facts.h"

#include <algorithm>

#include <fmt/format.h>

#include "sparql/operators.h"
#include "sparql/printer.h"

namespace semcep::engine::why {
namespace {

using model::Value;
using sparql::Pattern;
using sparql::TriplePattern;

constexpr std::size_t kDeepestProof = 16;
constexpr std::size_t kMostAttempts = 2000;  // for one triple of a block

TriplePattern pattern_of(const Triple& triple) {
  return {{.constant = triple[0]}, {.constant = triple[1]}, {.constant = triple[2]}};
}

// Binds the variables of `head` in `row` so that it is `triple`, if that can be done.
bool unify(const TriplePattern& head, const Triple& triple, std::vector<Value>& row) {
  if (head.subject.is_variable()) row[head.subject.slot] = triple[0];
  if (head.object.is_variable()) row[head.object.slot] = triple[2];
  return filled(head, row) == triple;
}

// The numbers of the rows, in an order that no id decides.
std::vector<std::size_t> in_order(const model::Table& table, const model::TermTable& terms) {
  std::vector<std::size_t> rows(table.size());
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = row;
  std::ranges::sort(rows, [&](std::size_t left, std::size_t right) {
    return std::ranges::lexicographical_compare(table[left], table[right], [&](Value one, Value other) {
      return std::is_lt(sparql::order(one, other, terms));
    });
  });
  return rows;
}

class Prover {
 public:
  explicit Prover(const Scene& scene) : scene_(scene), job_(scene.runner.job) {}

  // For a triple that is known to hold.
  Fact explain(const TriplePattern& ground) {
    if (ground.path) return {text(ground), "path"};
    attempts_ = 0;
    return prove(filled(ground, {})).value_or(Fact{text(ground), "inferred"});
  }

 private:
  [[nodiscard]] std::string text(const TriplePattern& ground) const {
    return sparql::to_sparql(ground, {job_.terms, {}, &job_.program.prologue});
  }

  // Empty for a triple that nobody states.
  [[nodiscard]] std::string origin_of(const Triple& triple) const {
    if (std::ranges::count(scene_.event_triples(), triple) > 0) return "event";
    const std::array patterns{pattern_of(triple)};
    if (!scene_.runner.knowledge.asserted().default_graph().join(patterns, model::kEmptySolution).empty())
      return "knowledge";
    for (std::size_t row = 0; row < job_.ontology.triples.size(); ++row) {
      if (std::ranges::equal(job_.ontology.triples[row], triple)) return "ontology";
    }
    return {};
  }

  std::optional<Fact> prove(const Triple& triple) {
    if (++attempts_ > kMostAttempts || std::ranges::count(goals_, triple) > 0) return std::nullopt;
    if (std::string origin = origin_of(triple); !origin.empty())
      return Fact{text(pattern_of(triple)), std::move(origin)};
    if (goals_.size() == kDeepestProof) return std::nullopt;
    goals_.push_back(triple);
    std::optional<Fact> fact;
    for (auto rule = job_.ontology.rules.begin(); !fact && rule != job_.ontology.rules.end(); ++rule)
      fact = prove_by(*rule, triple);
    goals_.pop_back();
    return fact;
  }

  std::optional<Fact> prove_by(const sparql::Rule& rule, const Triple& triple) {
    std::vector<Value> row(rule.width);
    if (attempts_ > kMostAttempts || !unify(rule.head, triple, row)) return std::nullopt;
    const model::Table solutions =
        scene_.solve(sparql::make_filter({.triples = rule.body}, rule.filters), row);
    for (const std::size_t solution : in_order(solutions, job_.terms)) {
      Fact fact{text(pattern_of(triple)), "inferred", rule.axiom};
      for (const TriplePattern& premise : rule.body) {
        std::optional<Fact> proof = prove(filled(premise, solutions[solution]));
        if (!proof) break;
        fact.premises.push_back(std::move(*proof));
      }
      if (fact.premises.size() == rule.body.size()) return fact;
    }
    return std::nullopt;
  }

  const Scene& scene_;
  const Job& job_;
  std::vector<Triple> goals_;  // that are being proved, so that none is its own premise
  std::size_t attempts_ = 0;
};

// The triples of the default graph that may be part of a solution.
void collect_positive(const Pattern& pattern, std::vector<TriplePattern>& triples) {
  if (pattern.op == Pattern::Op::kService || pattern.op == Pattern::Op::kGraph) return;
  triples.insert(triples.end(), pattern.triples.begin(), pattern.triples.end());
  for (const Pattern& child : pattern.children) {
    collect_positive(child, triples);
    if (pattern.op == Pattern::Op::kMinus) return;
  }
}

std::vector<Fact> facts_under(std::span<const Value> solution, const sparql::Block& block,
                              const Scene& scene) {
  std::vector<TriplePattern> triples;
  collect_positive(block.body, triples);
  const Value role = scene.runner.job.terms.iri(patterns::kRole);
  Prover prover(scene);
  std::vector<Fact> facts;
  for (const TriplePattern& triple : triples) {
    const Triple terms = filled(triple, solution);
    if (terms[1] == role || !terms[0].is_bound() || !terms[2].is_bound() ||
        !(triple.path || terms[1].is_bound()))
      continue;
    TriplePattern ground = pattern_of(terms);
    ground.path = triple.path;
    // It may be of a branch of a UNION that was not taken.
    if (!scene.solve({.triples = {ground}}, std::span<const Value>()).empty())
      facts.push_back(prover.explain(ground));
  }
  return facts;
}

}  // namespace

std::vector<Fact> facts_of(const patterns::ComplexEvent& statement, const Event& event, Runner& runner) {
  const Scene scene(runner, event);
  const sparql::Block& block = statement.steps.front().block;
  const model::Table solutions =
      scene.solve(sparql::make_filter(block.body, block.filters), statement, {{0, event}});
  if (solutions.empty()) return {};
  return facts_under(solutions[in_order(solutions, runner.job.terms).front()], block, scene);
}

std::vector<Fact> facts_in_match(const patterns::ComplexEvent& statement, std::size_t step,
                                 const Sample& sample, std::span<const Value> joined, Runner& runner) {
  const Scene scene(runner, sample.at(step));
  const sparql::Block& block = statement.steps[step].block;
  // A filter that reads PREV, an aggregate or another block's variable cannot be decided here.
  const std::vector<Value> given = attributes_in(sample, statement, runner.job.program);
  std::vector<sparql::Expression> filters;
  std::ranges::copy_if(block.filters, std::back_inserter(filters), [&](const sparql::Expression& filter) {
    return std::ranges::all_of(sparql::without(sparql::mentioned(filter), sparql::in_scope(block.body)),
                               [&](sparql::Slot slot) { return given[slot].is_bound(); });
  });
  const model::Table solutions = scene.solve(sparql::make_filter(block.body, filters), statement, sample);
  // The blank nodes of an event's graph are not labelled here as they were in the run.
  for (const bool blanks_agree : {false, true}) {
    const auto agree = [&](Value one, Value other) {
      return one == other || !one.is_bound() || !other.is_bound() ||
             (blanks_agree && one.kind() == model::Kind::kBlank && other.kind() == model::Kind::kBlank);
    };
    for (const std::size_t row : in_order(solutions, runner.job.terms)) {
      if (std::ranges::equal(joined, solutions[row].first(joined.size()), agree))
        return facts_under(solutions[row], block, scene);
    }
  }
  return {};
}

}  // namespace semcep::engine::why
