#include <fmt/format.h>

#include "engine/compare/report.h"
#include "model/text.h"

namespace semcep::engine::compare {
namespace {

std::string string_json(std::string_view text) {
  std::string json;
  model::append_json_string(json, text);
  return json;
}

std::string number_json(std::optional<double> number) {
  return number ? fmt::format("{:.6g}", *number) : "null";
}

template <typename Item, typename Convert>
std::string array_json(const std::vector<Item>& items, Convert convert) {
  std::string json = "[";
  for (const Item& item : items) json.append(json.size() > 1 ? "," : "").append(convert(item));
  return json + "]";
}

std::string latency_json(const Latencies& latencies) {
  if (latencies.count() == 0) return "null";
  return fmt::format(R"({{"mean":{},"p99":{}}})", number_json(latencies.mean()),
                     number_json(latencies.percentile(99)));
}

std::string cost_members(const Cost& cost) {
  return fmt::format(R"("events":{},"seconds":{},"kb_requests":{},"kb_rows":{},"kb_bytes":{})", cost.events,
                     number_json(cost.seconds), cost.requests, cost.rows, cost.bytes);
}

std::string trial_members(const Trials& trials, const Trial& trial) {
  const auto saved = [&](std::uint64_t Cost::*what) { return number_json(trials.saved(trial, what)); };
  return fmt::format(
      R"("plan":{},"matches":{},{},"passed":{},"events_per_second":{},"event_latency":{},"match_latency":{},)"
      R"("speedup":{},"saved":{{"kb_requests":{},"kb_rows":{},"kb_bytes":{}}})",
      string_json(trial.plan), trial.matches, cost_members(trial.total), trial.passed,
      number_json(trial.throughput()), latency_json(trial.event_latency), latency_json(trial.match_latency),
      number_json(trials.speedup(trial)), saved(&Cost::requests), saved(&Cost::rows), saved(&Cost::bytes));
}

}  // namespace

std::string as_json(const Comparison& comparison) {
  const std::string plans = array_json(comparison.whole.plans, [&](const Trial& trial) {
    const auto point = [](const Cost& cost) { return "{" + cost_members(cost) + "}"; };
    return fmt::format(R"({{{},"cumulative":{}}})", trial_members(comparison.whole, trial),
                       array_json(trial.cumulative, point));
  });
  std::size_t subgraphs = 0;
  const std::string sweep = array_json(comparison.sweep, [&](const Trials& trials) {
    const auto plan = [&](const Trial& trial) { return "{" + trial_members(trials, trial) + "}"; };
    return fmt::format(R"({{"subgraphs":{},"plans":{}}})", ++subgraphs, array_json(trials.plans, plan));
  });
  return fmt::format(R"({{"version":1,"program":{},"cache":{},"plans":{},"sweep":{}}})"
                     "\n",
                     string_json(comparison.program), comparison.cached, plans, sweep);
}

}  // namespace semcep::engine::compare
