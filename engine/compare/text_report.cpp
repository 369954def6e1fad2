#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/compare/report.h"
#include "engine/plan_names.h"
#include "model/text.h"

namespace semcep::engine::compare {
namespace {

using model::with_thousands;

constexpr const char* kNone = "-";

// Three digits, or all of a whole number that has more.
std::string rounded(double number) {
  if (number >= 99.95) return with_thousands(std::llround(number));
  return fmt::format("{:.{}f}", number, number >= 9.995 ? 1 : 2);
}

std::string time_cell(const Latencies& latencies, double seconds) {
  return latencies.count() == 0 ? kNone : time_text(seconds * 1e6);
}

std::string aligned(const Cells& cells) {
  std::vector<std::size_t> widths(cells.front().size());
  for (const auto& row : cells) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const auto& row : cells) {
    text += fmt::format("{:<{}}", row.front(), widths.front());
    for (std::size_t column = 1; column < row.size(); ++column)
      text += fmt::format("  {:>{}}", row[column], widths[column]);
    text += '\n';
  }
  return text;
}

}  // namespace

Cells table_of(const Trials& trials) {
  Cells cells = {{"plan", "events/s", "speedup", "mean", "p99", "match mean", "requests", "rows", "bytes",
                  "passed", "rows saved"}};
  for (const Trial& trial : trials.plans) {
    const std::optional<double> speedup = trials.speedup(trial);
    const std::optional<double> saved = trials.saved(trial, &Cost::rows);
    cells.push_back(
        {model::printable(trial.plan), rounded(trial.throughput()), speedup ? rounded(*speedup) + "x" : kNone,
         time_cell(trial.event_latency, trial.event_latency.mean()),
         time_cell(trial.event_latency, trial.event_latency.percentile(99)),
         time_cell(trial.match_latency, trial.match_latency.mean()), with_thousands(trial.total.requests),
         with_thousands(trial.total.rows), with_thousands(trial.total.bytes), with_thousands(trial.passed),
         saved ? fmt::format("{:.1f}%", *saved * 100) : kNone});
  }
  return cells;
}

std::string summary_of(const Trials& trials, bool cached) {
  const Trial& first = trials.plans.front();
  return fmt::format("{} from {}{}, {}", model::counted(first.matches, "match", "matches"),
                     model::counted(first.total.events, "event"),
                     trials.plans.size() > 1 ? " under every plan" : "",
                     cached ? "from a cold cache" : "without a cache");
}

std::string as_text(const Comparison& comparison) {
  const auto section = [&](const Trials& trials) {
    return summary_of(trials, comparison.cached) + "\n" + aligned(table_of(trials));
  };
  std::string text = section(comparison.whole);
  // The sweep ends with the whole program.
  for (std::size_t subgraphs = 1; subgraphs < comparison.sweep.size(); ++subgraphs) {
    text += fmt::format("\nblocks cut to {}: {}", model::counted(subgraphs, "subgraph"),
                        section(comparison.sweep[subgraphs - 1]));
  }
  return text;
}

}  // namespace semcep::engine::compare
