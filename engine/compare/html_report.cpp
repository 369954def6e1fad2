#include <algorithm>

#include <fmt/format.h>

#include "engine/compare/plot.h"
#include "engine/compare/report.h"
#include "model/text.h"

namespace semcep::engine::compare {
namespace {

constexpr std::string_view kStyle =
    "body{font:15px/1.5 sans-serif;max-width:66em;margin:2em auto;padding:0 1em;color:#111;background:#fff}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "td,th{padding:.3em .7em;text-align:right;border-bottom:1px solid #ddd;white-space:nowrap}"
    "td:first-child,th:first-child{text-align:left}svg{max-width:100%;vertical-align:top}";

constexpr std::string_view kKey =
    "<p><b>mean</b> and <b>p99</b> are the time from reading an event's batch until it is decided; "
    "<b>match mean</b> is that of the events that end a match. <b>requests</b>, <b>rows</b> and <b>bytes</b> "
    "are the traffic with the knowledge. <b>passed</b> counts what one step of the plan handed to the next. "
    "<b>speedup</b> and <b>rows saved</b> compare with the plan <code>single</code>.</p>\n";

std::string table_html(const Cells& cells) {
  std::string html = "<table>\n";
  for (const auto& row : cells) {
    html += "<tr>";
    for (const std::string& cell : row)
      html += fmt::format("<{0}>{1}</{0}>", &row == &cells.front() ? "th" : "td", escaped(cell));
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

Line empty_line(const Comparison& comparison, const Trial& trial) {
  const std::vector<Trial>& all = comparison.whole.plans;
  const auto place = std::ranges::find(all, trial.plan, &Trial::plan) - all.begin();
  return {model::printable(trial.plan), static_cast<std::size_t>(place)};
}

using Figure = std::function<std::optional<double>(const Trials&, const Trial&)>;

std::string sweep_plot(const Comparison& comparison, const std::string& title, const Figure& figure) {
  Plot plot{title, "predicates (subgraphs) in a block"};
  for (std::size_t plan = 0; plan < comparison.sweep.front().plans.size(); ++plan) {
    Line line = empty_line(comparison, comparison.sweep.front().plans[plan]);
    for (std::size_t cut = 0; cut < comparison.sweep.size(); ++cut) {
      const Trials& trials = comparison.sweep[cut];
      if (const auto y = figure(trials, trials.plans[plan]))
        line.points.push_back({static_cast<double>(cut + 1), *y});
    }
    if (!line.points.empty()) plot.lines.push_back(std::move(line));
  }
  return plot.lines.empty() ? "" : as_svg(plot);
}

std::string sweep_html(const Comparison& comparison) {
  if (comparison.sweep.empty()) return {};
  const auto throughput = [](const Trials&, const Trial& trial) { return trial.throughput(); };
  const auto percent_saved = [](const Trials& trials, const Trial& trial) {
    const std::optional<double> share = trials.saved(trial, &Cost::rows);
    return share ? std::optional(*share * 100) : std::nullopt;
  };
  return "<h2>By number of predicates</h2>\n"
         "<p>The same input, with each block cut down to its first subgraphs.</p>\n" +
         sweep_plot(comparison, "Throughput, events per second", throughput) +
         sweep_plot(comparison, "Rows saved against single, %", percent_saved);
}

template <typename Number>
std::string cumulative_plot(const Comparison& comparison, const std::string& title, Number Cost::*what) {
  Plot plot{title, "events"};
  for (const Trial& trial : comparison.whole.plans) {
    Line& line = plot.lines.emplace_back(empty_line(comparison, trial));
    for (const Cost& cost : trial.cumulative)
      line.points.push_back({static_cast<double>(cost.events), static_cast<double>(cost.*what)});
  }
  return as_svg(plot);
}

}  // namespace

std::string as_html(const Comparison& comparison) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
      "<meta name=\"viewport\" content=\"width=device-width\"/>\n"
      "<title>{0}</title>\n<style>{1}</style>\n</head>\n<body>\n<h1>{0}</h1>\n<p>{2}.</p>\n{3}{4}{5}"
      "<h2>Cumulative cost</h2>\n{6}{7}{8}</body>\n</html>\n",
      escaped("Plans for " + model::printable(comparison.program)), kStyle,
      summary_of(comparison.whole, comparison.cached), table_html(table_of(comparison.whole)), kKey,
      sweep_html(comparison), cumulative_plot(comparison, "Rows", &Cost::rows),
      cumulative_plot(comparison, "Requests", &Cost::requests),
      cumulative_plot(comparison, "Seconds", &Cost::seconds));
}

}  // namespace semcep::engine::compare
