#include <cmath>

#include <fmt/format.h>

#include "engine/explain/as_rules.h"
#include "engine/explain/explanation.h"
#include "engine/plan_file.h"
#include "engine/plan_names.h"
#include "engine/shard/layout.h"
#include "model/text.h"

namespace semcep::engine::explain {
namespace {

using Json = std::string;
using Members = std::vector<std::pair<std::string_view, Json>>;

constexpr std::size_t kLongestLine = 120;

// On one line where that is short, since people edit the result.
Json enclosed(char open, const std::vector<Json>& items, char close) {
  const std::string line = fmt::format("{}", fmt::join(items, ", "));
  if (line.size() <= kLongestLine && line.find('\n') == std::string::npos) return open + line + close;
  Json json{open};
  for (const char c : fmt::format("\n{}", fmt::join(items, ",\n"))) {
    json += c;
    if (c == '\n') json += "  ";
  }
  return json + '\n' + close;
}

Json object(const Members& members) {
  std::vector<Json> items;
  for (const auto& [name, value] : members) items.push_back(fmt::format("\"{}\": {}", name, value));
  return enclosed('{', items, '}');
}

Json list(std::size_t size, const std::function<Json(std::size_t)>& element) {
  std::vector<Json> items;
  while (items.size() < size) items.push_back(element(items.size()));
  return enclosed('[', items, ']');
}

template <typename T>
Json list(const std::vector<T>& elements, const auto& as_json) {
  return list(elements.size(), [&](std::size_t at) { return as_json(elements[at]); });
}

Json text(std::string_view value) {
  Json json;
  model::append_json_string(json, value);
  return json;
}

Json text_or_null(const std::optional<std::string>& value) { return value ? text(*value) : "null"; }
Json boolean(bool value) { return value ? "true" : "false"; }
Json count(std::uint64_t value) { return std::to_string(value); }

Json number(double value) {
  if (!std::isfinite(value)) return "null";
  return value < 1e5 ? fmt::format("{:.6g}", value) : fmt::format("{:.0f}", value);
}

Json work(const planner::Work& work, const planner::Prices& prices) {
  return object({{"keys", number(work.keys)},
                 {"passed", number(work.passed)},
                 {"requests", number(work.requests)},
                 {"rows", number(work.rows)},
                 {"bytes", number(work.bytes)},
                 {"cost", number(prices.of(work))}});
}

Json cost(const Cost& cost) {
  return object({{"passing", number(cost.passing)},
                 {"knowledge", number(cost.knowledge)},
                 {"detection", number(cost.detection)},
                 {"total", number(cost.total())}});
}

Json part(Members members, const PlanPart& part, const KeyPlans& key) {
  members.emplace_back("access", text(access_name(part.access)));
  members.emplace_back("estimated", work(part.estimated, key.statistics().prices));
  if (key.measured) members.emplace_back("measured", work(part.measured, key.statistics().prices));
  return object(members);
}

Json subgraph(const KeyPlans& key, std::size_t at) {
  const planner::Subgraph& subgraph = key.group.subgraphs[at];
  return object({{"id", text(subgraph_id(at))},
                 {"text", text(subgraph.text)},
                 {"selectivity", number(key.statistics().subgraphs[at].selectivity)},
                 {"joins_steps", boolean(subgraph.foreign_triples > 0)},
                 {"can_prefetch", boolean(subgraph.can_list_keys)}});
}

Members block_members(const planner::Block& block) {
  return {{"text", text(block.text)},
          {"users", list(block.users, text)},
          {"subgraphs", list(subgraph_ids(block.subgraphs), text)},
          {"can_prefetch", boolean(block.for_all_keys.has_value())}};
}

void append(Members& members, const Members& more) {
  members.insert(members.end(), more.begin(), more.end());
}

Members plan_members(const KeyPlans& key, const PricedPlan& plan) {
  const auto step = [&](const PlanPart& step) {
    return part({{"subgraphs", list(step.ids, text)}}, step, key);
  };
  const auto block = [&](std::size_t at) {
    Members members{{"id", text(block_id(at))}};
    if (&plan == &key.plans.back()) append(members, block_members(key.group.blocks[at]));
    return part(std::move(members), plan.blocks[at], key);
  };
  const enrichment::PlanRecord& record = plan.record;
  Members members{{"steps", list(plan.steps, step)},
                  {"blocks", list(plan.blocks.size(), block)},
                  {"estimated", object({{"events", number(record.statistics.events)},
                                        {"new_keys", number(record.statistics.new_keys)},
                                        {"keys_per_batch", number(record.statistics.keys_per_batch)},
                                        {"latency", number(plan.latency)},
                                        {"cost", cost(plan.estimated)}})}};
  if (key.measured) {
    append(members, {{"first_event", count(record.first_event)},
                     {"reason", record.reason.empty() ? "null" : text(record.reason)},
                     {"new_keys", count(record.new_keys)}});
  }
  return members;
}

std::string_view basis_name(Basis basis) {
  if (basis == Basis::kAssumptions) return "assumptions";
  return basis == Basis::kFirstBatch ? "first-batch" : "run";
}

Json key_plans(const KeyPlans& key) {
  Members members{
      {"key", text(key.name)},
      {"basis", text(basis_name(key.basis))},
      {"subgraphs", list(key.group.subgraphs.size(), [&](std::size_t at) { return subgraph(key, at); })}};
  append(members, plan_members(key, key.plans.back()));
  if (const std::optional<KeyPlans::Measured>& measured = key.measured) {
    const auto earlier = [&](std::size_t at) { return object(plan_members(key, key.plans[at])); };
    append(members,
           {{"earlier_plans", list(key.plans.size() - 1, earlier)},
            {"measured", object({{"events", count(measured->events)},
                                 {"detected_events", count(measured->detected_events)},
                                 {"cost", cost(measured->cost)},
                                 {"planning", work(measured->planning, key.statistics().prices)}})}});
  }
  return object(members);
}

Json step_outline(const StepOutline& step, const std::vector<KeyPlans>& keys) {
  const auto block = [&](const planner::Test::BlockPlace& place) {
    return object({{"key", text(keys[place.group].name)}, {"id", text(block_id(place.block))}});
  };
  return object({{"alias", text(step.alias)},
                 {"source", text(step.source)},
                 {"negated", boolean(step.is_negated)},
                 {"column_filters", list(step.column_filters, text)},
                 {"blocks", list(step.blocks, block)},
                 {"solution_filters", list(step.solution_filters, text)},
                 {"join_filters", list(step.join_filters, text)},
                 {"block_per_run", text_or_null(step.block_per_run)}});
}

Json state(const StateOutline& state) {
  const auto transition = [](const StateOutline::Transition& each) {
    return object({{"alias", text(each.alias)}, {"target", count(each.target)}});
  };
  return object(
      {{"complete", boolean(state.is_complete)}, {"transitions", list(state.transitions, transition)}});
}

Json statement(const Outline& outline, const std::vector<KeyPlans>& keys) {
  return object(
      {{"event", text(outline.name)},
       {"policy", text(outline.policy)},
       {"window", text_or_null(outline.window)},
       {"steps", list(outline.steps, [&](const StepOutline& step) { return step_outline(step, keys); })},
       {"state_count", count(outline.state_count)},
       {"states", list(outline.states, state)}});
}

Json reasoner(const ReasonerOutline& outline, const AsRules& rules) {
  const auto counted = [&](Members members, std::string_view name, std::uint64_t value) {
    if (outline.is_counted) members.emplace_back(name, count(value));
    return object(members);
  };
  const auto ends = [&](const std::vector<ReasonerOutline::End>& all, std::string_view unit) {
    return list(all, [&](const auto& end) { return counted({{"name", text(end.name)}}, unit, end.count); });
  };
  const auto step = [&](std::size_t at) {
    const reasoning::OutlineStep& each = outline.steps[at];
    return counted({{"id", count(at + 1)},
                    {"action", text(each.action)},
                    {"detail", text(each.detail)},
                    {"inputs", list(each.inputs, [](std::size_t input) { return count(input + 1); })},
                    {"fallback", each.fallback.empty() ? "null" : text(each.fallback)}},
                   "rows", each.rows);
  };
  const auto duration = [](model::Duration each) { return text(model::format_duration(each)); };
  const Manner& manner = outline.manner;
  return object({{"name", text(outline.name)},
                 {"kind", text(manner.kind)},
                 {"mode", text(manner.mode)},
                 {"every", list(manner.steps, duration)},
                 {"operator", manner.stream_operator.empty() ? "null" : text(manner.stream_operator)},
                 {"sources", ends(outline.sources, "events")},
                 {"steps", list(outline.steps.size(), step)},
                 {"outputs", ends(outline.outputs, "rows")},
                 {"rules", text_or_null(rules.text)},
                 {"rules_obstacle", text_or_null(rules.obstacle)}});
}

Json branch(const shard::Branch& branch, const Job& job) {
  const auto feed = [&](const shard::Branch::Feed& each) {
    return object({{"stream", text(job.program.streams[each.stream].schema.name)},
                   {"filtered", boolean(each.tests.has_value())}});
  };
  return object({{"statements", list(branch.emit, text)},
                 {"key", list(branch.key, text)},
                 {"obstacle", text_or_null(branch.obstacle)},
                 {"streams", list(branch.feeds, feed)}});
}

Json whole_run(const Explanation& explanation, const RunStats& run) {
  return object({{"events", count(run.events)},
                 {"matches", count(run.matches)},
                 {"seconds", number(run.seconds)},
                 {"kb_requests", count(run.kb_requests)},
                 {"kb_rows", count(run.kb_rows)},
                 {"kb_bytes", count(run.kb_bytes)},
                 {"cost", cost(explanation.measured_cost())},
                 {"planning_cost", number(explanation.planning_cost())},
                 {"interrupted", boolean(explanation.was_interrupted)}});
}

}  // namespace

std::string as_json(const Explanation& explanation) {
  const auto outline = [&](const Outline& each) { return statement(each, explanation.keys); };
  const auto with_rules = [&](const ReasonerOutline& each) {
    return reasoner(each, as_rules(explanation.job, each.reasoner));
  };
  const auto definition = [](const Definition& each) {
    return object({{"name", text(each.name)},
                   {"expression", text(each.expression)},
                   {"builds_on", list(each.defined_from, text)}});
  };
  const auto unfolding = [&](const planner::GraphUse& use) {
    return object({{"user", text(use.user)},
                   {"stream", text(explanation.job.program.streams[use.stream].schema.name)},
                   {"alternatives", list(use.alternatives, text)},
                   {"obstacle", use.obstacle.empty() ? "null" : text(use.obstacle)}});
  };
  std::vector<Json> keys;
  for (const KeyPlans& key : explanation.keys) {
    if (!key.plans.empty()) keys.push_back(key_plans(key));
  }
  Members members{{"version", count(kPlanFileVersion)},
                  {"keys", enclosed('[', keys, ']')},
                  {"statements", list(explanation.statements, outline)},
                  {"reasoners", list(explanation.reasoners, with_rules)},
                  {"definitions", list(definitions_of(explanation.job), definition)},
                  {"unfoldings", list(explanation.job.demand.graph_uses, unfolding)}};
  members.emplace_back("branches", list(shard::branches_of(explanation.job), [&](const shard::Branch& each) {
                         return branch(each, explanation.job);
                       }));
  const auto link = [](const federation::LinkOutline& each) {
    return object({{"stream", text(each.stream)},
                   {"source", text(each.source)},
                   {"statements", list(each.statements, text)},
                   {"filters", list(each.filters, text)},
                   {"obstacles", list(each.obstacles, text)}});
  };
  if (!explanation.links.empty()) members.emplace_back("pushed", list(explanation.links, link));
  if (explanation.run) members.emplace_back("measured", whole_run(explanation, *explanation.run));
  return object(members) + '\n';
}

}  // namespace semcep::engine::explain
