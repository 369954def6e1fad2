#include "engine/federation/push_plan.h"

#include <algorithm>

#include <fmt/core.h>

#include "engine/pipeline.h"
#include "model/text.h"
#include "patterns/dependencies.h"
#include "patterns/rules.h"

namespace semcep::engine::federation {

PushPlan::PushPlan(const Job& job, Excerpts& excerpts, Circumstances circumstances, const Checkpoint& resumed)
    : job_(job),
      excerpts_(excerpts),
      circumstances_(circumstances),
      conditions_(job),
      lists_keys_(patterns::writers_of(job.program).empty()) {
  if (circumstances.level == PushLevel::kNone) obstacles_.emplace_back("the URL has push=none");
  if (circumstances.is_published) obstacles_.emplace_back("this node publishes the stream");
  std::vector<Statement> wishes;
  for (const Reader& reader : readers()) {
    const std::string name = name_of(reader.statement, job.program);
    const bool was_delegated = resumed.parts.contains(Pipeline::part_of(name, true));
    if (reader.need.empty() && !was_delegated) {
      tests_.insert(tests_.end(), reader.tests.begin(), reader.tests.end());
      continue;
    }
    // Where the URL says no, a statement that was delegated still has its state with the link.
    const bool is_forbidden = circumstances.level < PushLevel::kStatements;
    std::string reason = is_forbidden && !was_delegated ? "" : what_keeps_here(reader.statement, resumed);
    if (reason.empty() && (was_delegated || !is_forbidden))
      (was_delegated ? delegated_ : wishes).push_back(reader.statement);
    if (is_forbidden) reason = "the URL has push=filters";
    if (!reason.empty() && circumstances.level != PushLevel::kNone)
      obstacles_.push_back(fmt::format("{} needs every event, as {}; it runs here, since {}", name,
                                       reader.need.empty() ? "its state was made from all" : reader.need,
                                       reason));
  }
  if (obstacles_.empty()) delegated_.insert(delegated_.end(), wishes.begin(), wishes.end());
  if (delegated_.empty()) return;
  statements_ = excerpts_.cut(circumstances.stream, delegated_, {});
  if (statements_) return;
  delegated_.clear();
  obstacles_.emplace_back("the statements that need every event cannot be cut out of the program together");
}

std::vector<PushPlan::Reader> PushPlan::readers() const {
  std::vector<Reader> all;
  all.reserve(job_.demand.statements.size() + job_.demand.reasoners.size());
  for (const planner::StatementDemand& demand : job_.demand.statements) all.push_back(reader_of(demand));
  for (const planner::ReasonerDemand& demand : job_.demand.reasoners) all.push_back(reader_of(demand));
  const bool has_moving = patterns::has_moving_aggregate(job_.program.streams[circumstances_.stream]);
  for (Reader& reader : all) {
    std::erase_if(reader.tests,
                  [&](std::size_t test) { return job_.demand.tests[test].stream != circumstances_.stream; });
    if (!reader.need.empty()) continue;
    const auto narrows = [&](std::size_t test) { return conditions_.may_narrow(test, lists_keys_); };
    if (has_moving) {
      reader.need = "the stream has a moving aggregate";
    } else if (std::ranges::any_of(reader.tests, std::bind_front(&PushPlan::reads_graphs, this))) {
      reader.need = "it reads their graphs";
    } else if (!std::ranges::all_of(reader.tests, narrows)) {
      reader.need = "no filter and no list of keys narrows one of its sources";
    }
  }
  std::erase_if(all, [](const Reader& reader) { return reader.tests.empty(); });
  return all;
}

PushPlan::Reader PushPlan::reader_of(const planner::StatementDemand& demand) const {
  const patterns::ComplexEvent& event = job_.program.complex_events[demand.event];
  const bool is_strict = event.policy == patterns::Policy::kStrict;
  const bool counts = patterns::counts_events(event);
  Reader reader{{demand.producer}};
  for (const std::vector<std::size_t>& tests : counts ? demand.source_tests : demand.step_tests)
    reader.tests.insert(reader.tests.end(), tests.begin(), tests.end());
  const auto is_whole = [&](std::size_t test) {
    return job_.demand.tests[test].stream == circumstances_.stream &&
           !conditions_.may_narrow(test, lists_keys_);
  };
  if (counts && std::ranges::any_of(reader.tests, is_whole))
    reader.need = is_strict ? "it is STRICT" : "its window counts events";

  // The nodes of an event's graph are named by its number, which leaving out others would change.
  const auto is_correlated = [](const patterns::StepConditions& step) { return step.correlated.has_value(); };
  bool has_graphs_read = std::ranges::any_of(demand.conditions.steps, is_correlated);
  for (const std::vector<std::size_t>& tests : demand.step_tests)
    has_graphs_read |= std::ranges::any_of(tests, std::bind_front(&PushPlan::reads_graphs, this));
  if (has_graphs_read && job_.program.streams[circumstances_.stream].has_graphs())
    reader.need = "it reads their graphs";
  return reader;
}

PushPlan::Reader PushPlan::reader_of(const planner::ReasonerDemand& demand) const {
  const patterns::Reasoner& reasoner = job_.program.reasoners[demand.reasoner];
  Reader reader{patterns::producers_of(job_.program, demand.reasoner)};
  for (const std::vector<std::size_t>& tests : demand.source_tests)
    reader.tests.insert(reader.tests.end(), tests.begin(), tests.end());
  const auto reads_triples = [](const patterns::RuleContext& context) {
    return std::ranges::count(context.predicates, patterns::Predicate::Origin::kEventTriples,
                              &patterns::Predicate::origin) > 0;
  };
  if (reasoner.query) {
    reader.need = "it is a windowed query";
  } else if (std::ranges::any_of(reasoner.rules->contexts, reads_triples)) {
    reader.need = "it reads their graphs";
  }
  return reader;
}

bool PushPlan::reads_graphs(std::size_t number) const {
  const planner::Test& test = job_.demand.tests[number];
  return test.stream == circumstances_.stream &&
         (test.graph_block || (test.parent && reads_graphs(*test.parent)) ||
          std::ranges::any_of(test.alternatives, std::bind_front(&PushPlan::reads_graphs, this)));
}

// Empty if nothing does.
std::string PushPlan::what_keeps_here(const Statement& statement, const Checkpoint& resumed) {
  const patterns::Program& program = job_.program;
  const patterns::Producer& first = program.producers[statement.front()];
  const bool is_pattern = first.kind == patterns::Producer::Kind::kComplexEvent;
  const bool is_rules = !is_pattern && program.reasoners[first.index].rules;
  const auto is_other = [&](const patterns::Source& source) {
    return source.stream != circumstances_.stream;
  };
  if (std::ranges::any_of(patterns::sources_of(program, statement.front()), is_other))
    return "it reads more than this stream";
  if (!circumstances_.is_only_source) return "the stream has other sources too";
  if (is_rules && !circumstances_.is_only_input)
    return "its timeline may begin with an event of another input";
  if (resumed.parts.contains(Pipeline::part_of(name_of(statement, program), false)))
    return "the checkpoint has its state";
  if (reads_knowledge(statement, job_) && !excerpts_.resources())
    return "it reads knowledge that may change, or that has relative IRIs";
  if (is_pattern) {
    const planner::StatementDemand& demand =
        *std::ranges::find(job_.demand.statements, statement.front(), &planner::StatementDemand::producer);
    const planner::Test& test = job_.demand.tests[demand.step_tests.front().front()];
    if (!program.complex_events[first.index].window && test.column_filters.empty() && !test.parent &&
        !test.block && !test.graph_block && test.alternatives.empty())
      return "each event may be a match";
  }
  if (!excerpts_.cut(circumstances_.stream, {statement}, {})) return "it cannot be cut out of the program";
  return {};
}

std::optional<std::vector<std::string>> PushPlan::conditions(kb::Knowledge* knowledge) {
  std::vector<std::string> all;
  std::set<std::string> seen;
  for (const std::size_t test : tests_) {
    const std::string condition = conditions_.of(test, knowledge);
    if (condition.empty()) return std::nullopt;
    if (seen.insert(condition).second) all.push_back(condition);
  }
  return all;
}

PushPlan::Offers PushPlan::offers(kb::Knowledge& knowledge) {
  Offers offers{.obstacles = obstacles_};
  if (!obstacles_.empty()) return offers;
  conditions_.forget_keys();
  for (kb::Knowledge* asked : {lists_keys_ ? &knowledge : nullptr, static_cast<kb::Knowledge*>(nullptr)}) {
    std::optional<std::vector<std::string>> wanted = conditions(asked);
    // A stream that nothing reads only moves the clock.
    if (wanted && wanted->empty() && delegated_.empty()) wanted->emplace_back("false");
    const std::optional<Push> push =
        wanted ? excerpts_.cut(circumstances_.stream, delegated_, *wanted) : std::nullopt;
    if (push && push->text.size() <= kLongestPushedText) {
      if (offers.pushes.empty()) offers.conditions = *wanted;
      if (offers.pushes.empty() || offers.pushes.back() != *push) offers.pushes.push_back(*push);
    } else if (offers.pushes.empty() && offers.obstacles.empty()) {
      offers.obstacles.push_back(
          !wanted ? fmt::format("the keys for which a block holds cannot be listed, or are more than {}",
                                model::with_thousands(Conditions::kMostKeys))
          : push  ? "the filters would take more than 1 MiB"
                  : "the filters cannot be cut out of the program");
    }
  }
  return offers;
}

PushPlan::Circumstances circumstances_of(const std::vector<std::vector<std::string>>& inputs,
                                         std::size_t stream, PushLevel level) {
  return {stream, level, inputs[stream].size() == 1,
          std::ranges::count_if(inputs, [](const auto& sources) { return !sources.empty(); }) == 1};
}

}  // namespace semcep::engine::federation
