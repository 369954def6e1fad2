#include "model/text.h"

#include <fmt/format.h>

#include "engine/explain/as_rules.h"
#include "engine/explain/explanation.h"
#include "engine/explain/wording.h"
#include "engine/plan_names.h"
#include "engine/shard/layout.h"

namespace semcep::engine::explain {
namespace {

using Row = std::vector<std::string>;
using Rows = std::vector<Row>;

constexpr std::size_t kIndent = 4;
constexpr std::size_t kSparqlWidth = 80;
constexpr std::size_t kIdsInLine = 8;

std::string joined(std::span<const std::string> words, std::string_view between = " ") {
  return fmt::format("{}", fmt::join(words, between));
}

// The text follows the cells of `row`, and goes on in the rows below.
void add_sparql(Rows& rows, Row row, std::string_view text) {
  for (std::string& line : wrapped(text, kSparqlWidth)) {
    rows.emplace_back(row).push_back(std::move(line));
    row = Row(row.size());
  }
}

std::string subgraphs_of(const KeyPlans& key) {
  if (key.group.subgraphs.empty()) return "";
  Rows rows;
  for (std::size_t at = 0; at < key.group.subgraphs.size(); ++at) {
    const planner::Subgraph& subgraph = key.group.subgraphs[at];
    add_sparql(rows, {subgraph_id(at), percent(key.statistics().subgraphs[at].selectivity)}, subgraph.text);
    if (subgraph.foreign_triples > 0) rows.push_back({"", "", "  (a join with another step)"});
  }
  return "\n  Subgraphs, and the share of keys expected to pass\n" + table(rows, "<><", kIndent);
}

std::string blocks_of(const KeyPlans& key) {
  Rows rows;
  for (std::size_t at = 0; at < key.group.blocks.size(); ++at) {
    const planner::Block& block = key.group.blocks[at];
    const std::string needs =
        block.subgraphs.empty() ? "" : "; needs " + joined(subgraph_ids(block.subgraphs));
    rows.push_back({block_id(at), "for " + joined(block.users, ", ") + needs});
    add_sparql(rows, {""}, block.text);
  }
  return "\n  Blocks\n" + table(rows, "<<", kIndent);
}

Row with_work(Row row, const planner::Work& work, const planner::Prices& prices) {
  for (const double figure : {work.keys, work.passed, work.requests, work.rows, work.bytes})
    row.push_back(amount(figure));
  row.push_back(time_text(prices.of(work)));
  return row;
}

void add_part(Rows& rows, const std::string& label, const PlanPart& part, const KeyPlans& key) {
  const planner::Prices& prices = key.statistics().prices;
  std::span<const std::string> ids = part.ids;
  const auto next_ids = [&ids] {
    const auto line = ids.first(std::min(ids.size(), kIdsInLine));
    ids = ids.subspan(line.size());
    return joined(line);
  };
  rows.push_back(
      with_work({label, std::string(access_name(part.access)), next_ids(), key.measured ? "estimated" : ""},
                part.estimated, prices));
  if (key.measured) rows.push_back(with_work({"", "", next_ids(), "measured"}, part.measured, prices));
  while (!ids.empty()) rows.push_back({"", "", next_ids()});
}

std::string cost_text(const Cost& cost) {
  return fmt::format("{} = passing {} + knowledge {} + detection {}", time_text(cost.total()),
                     time_text(cost.passing), time_text(cost.knowledge), time_text(cost.detection));
}

std::string plan_heading(const KeyPlans& key, std::size_t at) {
  if (key.basis == Basis::kAssumptions)
    return "Plan, assuming that all keys of the knowledge are equally likely";
  if (key.basis == Basis::kFirstBatch) return "Plan, from the first batch";
  const enrichment::PlanRecord& record = key.plans[at].record;
  if (key.plans.size() == 1) return "Plan, kept for the whole run";
  return fmt::format("Plan {} of {}, after {}{}{}", at + 1, key.plans.size(),
                     model::counted(record.first_event, "event"), record.reason.empty() ? "" : ": ",
                     record.reason);
}

std::string plan_of(const KeyPlans& key, std::size_t at) {
  const PricedPlan& plan = key.plans[at];
  Rows rows{{"step", "access", "of", "", "keys", "passed", "requests", "rows", "bytes", "cost"}};
  for (std::size_t step = 0; step < plan.steps.size(); ++step)
    add_part(rows, std::to_string(step + 1), plan.steps[step], key);
  for (const PlanPart& block : plan.blocks)
    add_part(rows, &block == &plan.blocks.front() ? "last" : "", block, key);

  const planner::Statistics& statistics = plan.record.statistics;
  Rows summary{{key.basis == Basis::kAssumptions ? "assumed" : "forecast",
                fmt::format("{} with {}, {} to a batch", amount(statistics.events, "event"),
                            amount(statistics.new_keys, "new key"), amount(statistics.keys_per_batch))},
               {"estimated cost", cost_text(plan.estimated)},
               {"estimated wait", time_text(plan.latency) + " for a new key"}};
  if (key.measured) summary.push_back({"used for", model::counted(plan.record.new_keys, "new key")});
  return fmt::format("\n  {}\n{}\n{}", plan_heading(key, at), table(rows, "<<<<>>>>>>", kIndent),
                     table(summary, "<<", kIndent));
}

std::string measurements_of(const KeyPlans::Measured& measured, const planner::Prices& prices) {
  const Rows rows{{"events", fmt::format("{} in, {} on to detection", model::with_thousands(measured.events),
                                         model::with_thousands(measured.detected_events))},
                  {"cost", cost_text(measured.cost)},
                  {"planning", fmt::format("{} more, for {} and {}", time_text(prices.of(measured.planning)),
                                           amount(measured.planning.requests, "request"),
                                           amount(measured.planning.rows, "row"))}};
  return "\n  Measured\n" + table(rows, "<<", kIndent);
}

std::string key_section(const KeyPlans& key, bool has_input) {
  std::string text = "Key " + key.name + "\n" + subgraphs_of(key) + blocks_of(key);
  if (has_input && key.basis == Basis::kAssumptions) text += "\n  No event that was read needed this key.\n";
  for (std::size_t at = 0; at < key.plans.size(); ++at) text += plan_of(key, at);
  if (key.measured) text += measurements_of(*key.measured, key.statistics().prices);
  return text;
}

Rows conditions_of(const StepOutline& step, const std::vector<KeyPlans>& keys) {
  Rows rows;
  for (const std::string& filter : step.column_filters) rows.push_back({"column filter", filter});
  for (const auto& [group, block] : step.blocks)
    rows.push_back({"block", block_id(block) + " of " + keys[group].name});
  for (const std::string& filter : step.solution_filters) rows.push_back({"solution filter", filter});
  if (step.block_per_run) add_sparql(rows, {"asked for each run"}, *step.block_per_run);
  for (const std::string& filter : step.join_filters) rows.push_back({"join filter", filter});
  if (step.reads_graphs) rows.push_back({"graph", "as listed under Conditions on graphs"});
  if (rows.empty()) rows.push_back({"any event"});
  return rows;
}

std::string automaton_of(const Outline& outline) {
  Rows rows;
  for (const StateOutline& state : outline.states) {
    Row moves;
    for (const auto& [alias, target] : state.transitions)
      moves.push_back(fmt::format("{} -> {}", alias, target));
    rows.push_back({std::to_string(rows.size()),
                    state.is_complete ? "complete"
                    : rows.empty()    ? "start"
                                      : "",
                    joined(moves, ", ")});
  }
  const std::size_t left_out = outline.state_count - outline.states.size();
  return fmt::format(
      "\n  Automaton of {}{}\n{}", model::counted(outline.state_count, "state"),
      left_out > 0 ? fmt::format(", of which these are the first {}", outline.states.size()) : "",
      table(rows, "><<", kIndent));
}

std::string statement_section(const Outline& outline, const std::vector<KeyPlans>& keys) {
  Rows rows;
  for (const StepOutline& step : outline.steps) {
    std::string name = step_name(step);
    for (Row& row : conditions_of(step, keys)) {
      row.insert(row.begin(), std::exchange(name, ""));
      rows.push_back(std::move(row));
    }
  }
  return fmt::format("Event {}: {}\n\n  Steps\n{}{}", outline.name, policy_and_window(outline),
                     table(rows, "<<<", kIndent), automaton_of(outline));
}

std::string ends_of(const std::vector<ReasonerOutline::End>& ends, bool is_counted, std::string_view unit) {
  Row parts;
  for (const auto& [name, count] : ends)
    parts.push_back(is_counted ? fmt::format("{} ({})", name, model::counted(count, unit)) : name);
  return joined(parts, ", ");
}

std::string fallbacks_of(const ReasonerOutline& outline) {
  std::string text;
  for (std::size_t at = 0; at < outline.steps.size(); ++at) {
    if (outline.steps[at].fallback.empty()) continue;
    text += fmt::format("  Step {} falls back to re-evaluation: {}.\n", at + 1, outline.steps[at].fallback);
  }
  return text.empty() ? "  Every step is incremental.\n" : text;
}

std::string reasoner_section(const ReasonerOutline& outline) {
  Rows rows{{"step", outline.is_counted ? "rows" : "", "action", "from", ""}};
  for (std::size_t at = 0; at < outline.steps.size(); ++at) {
    const reasoning::OutlineStep& step = outline.steps[at];
    add_sparql(rows,
               {std::to_string(at + 1), outline.is_counted ? model::with_thousands(step.rows) : "",
                step.action, input_list(step.inputs)},
               step.detail);
  }
  const Rows ends{{"reads", ends_of(outline.sources, outline.is_counted, "event")},
                  {"reports", ends_of(outline.outputs, outline.is_counted, "row")}};
  return fmt::format("{}\n\n{}\n{}\n{}", title_of(outline), table(ends, "<<", kIndent),
                     table(rows, ">><<<", kIndent), fallbacks_of(outline));
}

std::string rules_section(const AsRules& rules) {
  if (rules.obstacle) return fmt::format("\n  It is not written as rules, since {}.\n", *rules.obstacle);
  if (!rules.text) return "";
  std::string text = "\n  As rules\n";
  for (const char c : *rules.text) text.append(text.ends_with('\n') ? kIndent : 0, ' ') += c;
  return text;
}

std::string run_section(const Explanation& explanation, const RunStats& run) {
  const Rows rows{
      {"found", fmt::format("{} in {}, in {}", model::counted(run.matches, "match", "matches"),
                            model::counted(run.events, "event"), time_text(run.seconds * 1e6))},
      {"knowledge", fmt::format("{}, {}, {}", model::counted(run.kb_requests, "request"),
                                model::counted(run.kb_rows, "row"), model::counted(run.kb_bytes, "byte"))},
      {"cost", cost_text(explanation.measured_cost())},
      {"planning", time_text(explanation.planning_cost()) + " more"}};
  return fmt::format("Run{}\n\n{}", explanation.was_interrupted ? ", interrupted" : "",
                     table(rows, "<<", kIndent));
}

std::string definitions_section(const std::vector<Definition>& definitions) {
  Rows rows;
  for (const Definition& definition : definitions) {
    add_sparql(rows, {definition.name}, definition.expression);
    if (!definition.defined_from.empty())
      rows.push_back({"", fmt::format("(builds on {})", fmt::join(definition.defined_from, ", "))});
  }
  return "Definitions\n\n" + table(rows, "<<", kIndent);
}

std::string unfoldings_section(const Job& job) {
  Rows rows;
  for (const planner::GraphUse& use : job.demand.graph_uses) {
    std::string user = use.user + " on " + job.program.streams[use.stream].schema.name;
    if (!use.obstacle.empty()) add_sparql(rows, {user, "reads each graph"}, "because " + use.obstacle);
    if (use.obstacle.empty() && use.alternatives.empty()) rows.push_back({user, "never holds", ""});
    for (const std::string& alternative : use.alternatives) {
      add_sparql(rows, {user, user.empty() ? "or" : "unfolds to"}, alternative);
      user.clear();
    }
  }
  return "Conditions on graphs\n\n" + table(rows, "<<<", kIndent);
}

std::string link_section(const federation::LinkOutline& link) {
  constexpr std::size_t kLongestFilter = 400;
  Rows rows;
  for (const std::string& statement : link.statements) rows.push_back({"runs there", statement});
  for (const std::string& filter : link.filters)
    add_sparql(rows, {"sends if"}, model::printable(filter, kLongestFilter));
  if (rows.empty()) rows.push_back({"sends", "every event"});
  std::string text = fmt::format("Stream {} from {}\n\n{}", link.stream, model::printable(link.source),
                                 table(rows, "<<", kIndent));
  if (!link.obstacles.empty()) text += "\n  No more is pushed, because\n";
  for (const std::string& obstacle : link.obstacles) text.append(kIndent, ' ').append(obstacle) += '\n';
  return text;
}

std::string cluster_section(const Job& job) {
  Rows rows;
  for (const shard::Branch& branch : shard::branches_of(job)) {
    rows.push_back({joined(branch.emit, ", "),
                    branch.key.empty() ? "in one task, because " + branch.obstacle
                                       : "in any number of tasks, by " + joined(branch.key, ", ")});
    for (const shard::Branch::Feed& feed : branch.feeds) {
      rows.push_back(
          {"", job.program.streams[feed.stream].schema.name +
                   (feed.tests ? " is enriched and filtered before the shuffle" : " is shuffled whole")});
    }
  }
  return "On a cluster\n\n" + table(rows, "<<", kIndent);
}

std::string heading(const Explanation& explanation) {
  const RunOptions& options = explanation.options;
  std::string text = fmt::format("{} with --plan {}", options.program, options.plan);
  if (options.no_cache) text += " --no-cache";
  if (options.max_latency) text += " --max-latency " + model::format_duration(*options.max_latency);
  const bool lacks_blocks = explanation.keys.empty() && !explanation.statements.empty();
  return text + (lacks_blocks ? "\nNo step has a block that can be planned.\n" : "\n");
}

}  // namespace

std::string as_text(const Explanation& explanation) {
  std::vector<std::string> sections{heading(explanation)};
  if (const auto definitions = definitions_of(explanation.job); !definitions.empty())
    sections.push_back(definitions_section(definitions));
  if (!explanation.job.demand.graph_uses.empty()) sections.push_back(unfoldings_section(explanation.job));
  for (const federation::LinkOutline& link : explanation.links) sections.push_back(link_section(link));
  const bool has_read = !explanation.options.inputs.empty() && (explanation.run || explanation.links.empty());
  for (const KeyPlans& key : explanation.keys) sections.push_back(key_section(key, has_read));
  auto statement = explanation.statements.begin();
  auto reasoner = explanation.reasoners.begin();
  for (const std::size_t number : explanation.job.demand.producers) {
    const patterns::Producer& producer = explanation.job.program.producers[number];
    if (producer.kind == patterns::Producer::Kind::kComplexEvent) {
      sections.push_back(statement_section(*statement++, explanation.keys));
    } else if (reasoner != explanation.reasoners.end() && reasoner->reasoner == producer.index) {
      sections.push_back(reasoner_section(*reasoner++) +
                         rules_section(as_rules(explanation.job, producer.index)));
    }
  }
  if (!explanation.job.emitted.empty()) sections.push_back(cluster_section(explanation.job));
  if (explanation.run) sections.push_back(run_section(explanation, *explanation.run));
  return joined(sections, "\n");
}

}  // namespace semcep::engine::explain
