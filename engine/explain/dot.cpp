// For Graphviz: a box for each key's plan in force, each pattern's automaton and each reasoner's steps.

#include <algorithm>

#include <fmt/format.h>

#include "engine/explain/explanation.h"
#include "engine/explain/wording.h"
#include "engine/plan_names.h"
#include "model/text.h"

namespace semcep::engine::explain {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t kSparqlWidth = 50;
constexpr std::size_t kLongestLine = 160;

// Its lines are set flush left.
std::string label(const Lines& lines) {
  std::string text = "label=\"";
  for (const std::string& line : lines) {
    for (const char c : model::printable(line, kLongestLine)) {
      if (c == '"' || c == '\\') text += '\\';
      text += c;
      if (c == '&') text += "amp;";
    }
    if (lines.size() > 1) text += "\\l";
  }
  return text + '"';
}

void add_sparql(Lines& lines, const std::string& lead, std::string_view text) {
  const Lines more = wrapped(lead + std::string(text), kSparqlWidth);
  lines.insert(lines.end(), more.begin(), more.end());
}

void add_work(Lines& lines, const PlanPart& part, const KeyPlans& key) {
  const auto add = [&](std::string_view kind, const planner::Work& work) {
    lines.push_back(fmt::format("{}: {} of {} pass; {}, {}", kind, amount(work.passed),
                                amount(work.keys, "key"), amount(work.requests, "request"),
                                amount(work.rows, "row")));
  };
  add("estimated", part.estimated);
  if (key.measured) add("measured", part.measured);
}

std::string block_node(std::size_t group, std::size_t block) {
  return fmt::format("key{}_{}", group, block_id(block));
}

std::string key_cluster(const KeyPlans& key, std::size_t group) {
  const PricedPlan& plan = key.plans.back();
  std::string previous = fmt::format("key{}", group);
  std::string text =
      fmt::format("  subgraph cluster_{0} {{\n    {1}\n    {0} [shape=plaintext {2}]\n", previous,
                  label({"Key " + key.name}), label({amount(key.statistics().new_keys, "new key")}));
  const auto add_node = [&](const std::string& node, const Lines& lines, std::string_view style) {
    text += fmt::format("    {0} [style={1} {2}]\n    {3} -> {0}\n", node, style, label(lines), previous);
  };
  for (std::size_t step = 0; step < plan.steps.size(); ++step) {
    Lines lines{fmt::format("step {}: {}", step + 1, access_name(plan.steps[step].access))};
    for (const std::size_t subgraph : plan.record.plan.steps[step].subgraphs) {
      const std::string share = percent(key.statistics().subgraphs[subgraph].selectivity);
      add_sparql(lines, fmt::format("{} ({}) ", subgraph_id(subgraph), share),
                 key.group.subgraphs[subgraph].text);
    }
    add_work(lines, plan.steps[step], key);
    const std::string node = fmt::format("key{}_step{}", group, step + 1);
    add_node(node, lines, "rounded");
    previous = node;
  }
  for (std::size_t block = 0; block < plan.blocks.size(); ++block) {
    Lines lines{fmt::format("block {}: {}", block_id(block), access_name(plan.blocks[block].access))};
    add_sparql(lines, "", key.group.blocks[block].text);
    add_work(lines, plan.blocks[block], key);
    add_node(block_node(group, block), lines, "solid");
  }
  return text + "  }\n";
}

// All the states that are left out are drawn as one.
std::string automaton(const Outline& outline, const std::string& prefix) {
  const std::size_t shown = outline.states.size();
  std::string text;
  for (std::size_t state = 0; state < shown; ++state) {
    text += fmt::format("    {0}_{1} [shape={2} label={1}]\n", prefix, state,
                        outline.states[state].is_complete ? "doublecircle" : "circle");
    for (const auto& [alias, target] : outline.states[state].transitions)
      text += fmt::format("    {0}_{1} -> {0}_{2} [{3}]\n", prefix, state, std::min(target, shown),
                          label({" " + alias}));
  }
  if (shown < outline.state_count) {
    text += fmt::format("    {}_{} [style=dashed {}]\n", prefix, shown,
                        label({model::counted(outline.state_count - shown, "more state")}));
  }
  return text;
}

Lines step_lines(const StepOutline& step) {
  Lines lines{step_name(step)};
  for (const std::string& filter : step.column_filters) lines.push_back("column filter " + filter);
  for (const std::string& filter : step.solution_filters) lines.push_back("solution filter " + filter);
  if (step.block_per_run) add_sparql(lines, "asked for each run ", *step.block_per_run);
  for (const std::string& filter : step.join_filters) lines.push_back("join filter " + filter);
  return lines;
}

std::string statement_cluster(const Outline& outline, std::size_t number) {
  const std::string prefix = fmt::format("event{}", number);
  std::string steps;
  std::string feeds;  // outside the cluster, which would else take in the blocks
  for (std::size_t step = 0; step < outline.steps.size(); ++step) {
    const std::string node = fmt::format("{}_step{}", prefix, step);
    steps += fmt::format("    {0} [{1}]\n    {0} -> {2}_0 [style=invis]\n", node,
                         label(step_lines(outline.steps[step])), prefix);
    for (const auto& [group, block] : outline.steps[step].blocks)
      feeds += fmt::format("  {} -> {} [style=dashed]\n", block_node(group, block), node);
  }
  return fmt::format("  subgraph cluster_{} {{\n    {}\n{}{}  }}\n{}", prefix,
                     label({fmt::format("Event {}: {}", outline.name, policy_and_window(outline))}), steps,
                     automaton(outline, prefix), feeds);
}

std::string reasoner_cluster(const ReasonerOutline& outline) {
  const std::string prefix = fmt::format("reasoner{}", outline.reasoner);
  std::string text;
  for (std::size_t at = 0; at < outline.steps.size(); ++at) {
    const reasoning::OutlineStep& step = outline.steps[at];
    Lines lines{fmt::format("step {}: {}", at + 1, step.action)};
    if (!step.detail.empty()) add_sparql(lines, "", step.detail);
    if (!step.fallback.empty()) lines.push_back("re-evaluated: " + step.fallback);
    if (outline.is_counted) lines.push_back(model::counted(step.rows, "row"));
    text += fmt::format("    {}_step{} [style={} {}]\n", prefix, at + 1,
                        step.fallback.empty() ? "rounded" : "bold", label(lines));
    for (const std::size_t input : step.inputs)
      text += fmt::format("    {0}_step{1} -> {0}_step{2}\n", prefix, input + 1, at + 1);
  }
  return fmt::format("  subgraph cluster_{} {{\n    {}\n{}  }}\n", prefix, label({title_of(outline)}), text);
}

}  // namespace

std::string as_dot(const Explanation& explanation) {
  std::string text =
      "digraph plan {\n"
      "  graph [fontname=Helvetica labeljust=l color=gray]\n"
      "  node [fontname=Helvetica fontsize=11 shape=box]\n"
      "  edge [fontname=Helvetica fontsize=11]\n";
  for (std::size_t group = 0; group < explanation.keys.size(); ++group)
    text += key_cluster(explanation.keys[group], group);
  for (std::size_t number = 0; number < explanation.statements.size(); ++number)
    text += statement_cluster(explanation.statements[number], number);
  for (const ReasonerOutline& outline : explanation.reasoners) text += reasoner_cluster(outline);
  return text + "}\n";
}

}  // namespace semcep::engine::explain
