#include "engine/why/reasoners.h"

#include <algorithm>

#include <fmt/format.h>

#include "engine/why/counterfactual.h"
#include "engine/why/variants.h"
#include "model/text.h"
#include "patterns/dependencies.h"

namespace semcep::engine::why {
namespace {

using Line = ReasonerReport::Line;

constexpr const char* kStillOpen = "its windows hold events at the end; --close-windows evaluates them";

bool is_empty(const Line& line) { return line.rows == 0; }
bool is_changed(const Line& line) { return line.rows != line.without; }

ReasonerReport funnel_of(const ReasonerOutline& outline, const patterns::Program& program) {
  ReasonerReport report{outline.name, program.files.place(program.reasoners[outline.reasoner].span),
                        outline.manner.kind, outline.manner.summary};
  for (const ReasonerOutline::End& source : outline.sources)
    report.sources.push_back({"source", source.name, {}, source.count});
  for (const reasoning::OutlineStep& step : outline.steps)
    report.steps.push_back({step.action, step.detail, step.inputs, step.rows});
  for (const ReasonerOutline::End& output : outline.outputs)
    report.outputs.push_back({"report", output.name, {}, output.count});
  return report;
}

// Where the last step gives nothing, an empty step that it does not hang on is not to blame.
std::optional<std::size_t> first_empty(const std::vector<Line>& steps) {
  const auto first = std::ranges::find_if(steps, is_empty);
  if (first == steps.end()) return std::nullopt;
  if (!is_empty(steps.back())) return first - steps.begin();
  for (std::size_t step = steps.size() - 1;;) {
    const std::vector<std::size_t>& inputs = steps[step].inputs;
    const auto input = std::ranges::find_if(inputs, [&](std::size_t each) { return is_empty(steps[each]); });
    if (input == inputs.end()) return step;
    step = *input;
  }
}

void note_what_is_empty(ReasonerReport& report, bool is_waiting) {
  for (Line& source : report.sources) {
    if (is_empty(source)) source.notes.emplace_back("no event has come from it");
  }
  if (const std::optional<std::size_t> empty = first_empty(report.steps)) {
    Line& step = report.steps[*empty];
    std::uint64_t given = 0;
    for (const std::size_t input : step.inputs) given += report.steps[input].rows;
    step.notes.push_back(step.inputs.empty() ? "this is the first step that gives nothing"
                                             : "this is the first step that gives nothing, from " +
                                                   model::counted(given, "row"));
  }
  for (Line& output : report.outputs) {
    if (!is_empty(output)) continue;
    if (!report.steps.empty() && !is_empty(report.steps.back()))
      output.notes.push_back("the steps give rows, but none is reported: " + report.manner);
    if (is_waiting) output.notes.emplace_back(kStillOpen);
  }
}

void note_where_it_is_lost(ReasonerReport& report, bool is_waiting) {
  if (std::ranges::none_of(report.sources, is_changed)) {
    report.sources.front().notes.emplace_back("no traced event is an event of its sources");
    return;
  }
  for (Line& step : report.steps) {
    const auto is_changed_step = [&](std::size_t input) { return is_changed(report.steps[input]); };
    if (is_changed(step) || std::ranges::none_of(step.inputs, is_changed_step)) continue;
    step.notes.emplace_back("this is the first step that gives as many rows without the traced events");
    return;
  }
  if (std::ranges::any_of(report.steps, is_changed) || report.steps.empty()) return;
  report.steps.front().notes.emplace_back("no step takes a row from the traced events");
  if (is_waiting) report.steps.front().notes.emplace_back(kStillOpen);
}

void add_counts(ReasonerReport& report, const ReasonerOutline& without) {
  for (std::size_t at = 0; at < report.sources.size(); ++at)
    report.sources[at].without = without.sources[at].count;
  // The knowledge may have changed the plan meanwhile.
  for (std::size_t at = 0; at < report.steps.size() && without.steps.size() == report.steps.size(); ++at)
    report.steps[at].without = without.steps[at].rows;
  for (std::size_t at = 0; at < report.outputs.size(); ++at)
    report.outputs[at].without = without.outputs[at].count;
}

// The rows of a producer are the events of its stream, in the same order.
void follow(std::size_t stream, const std::vector<std::uint64_t>& numbers, Trace& trace, Runner& runner) {
  std::uint64_t number = 0;
  runner.run({every_event_of(stream)}, runner.options.close_windows, [&](std::size_t, const Match& match) {
    if (std::ranges::count(numbers, number++) == 0) return;
    runner.keep_values();
    const std::span<const model::Value> attributes = match.events.front().attributes;
    trace.add({stream, {attributes.begin(), attributes.end()}});
  });
}

void add_trace(ReasonerReport& report, const ReasonerOutline& outline, Trace& trace, Runner& runner) {
  const patterns::Program& program = runner.job.program;
  const Difference difference = difference_of(outline.reasoner, trace, runner);
  add_counts(report, difference.without);
  report.traced = {difference.brought, difference.prevented};
  for (const Difference::Row& row : difference.first) report.traced->rows.push_back(row.json);
  if (difference.brought + difference.prevented == 0) note_where_it_is_lost(report, outline.is_waiting);

  const std::vector<std::size_t> producers = patterns::producers_of(program, outline.reasoner);
  for (std::size_t output = 0; output < producers.size(); ++output) {
    const std::optional<std::size_t> stream = program.producers[producers[output]].stream;
    std::vector<std::uint64_t> numbers;
    for (const Difference::Row& row : difference.first) {
      if (row.output == output) numbers.push_back(row.number);
    }
    if (!stream || numbers.empty() || std::ranges::count(runner.statements, producers[output]) == 0) continue;
    follow(*stream, numbers, trace, runner);
    if (difference.brought == difference.first.size()) continue;
    report.outputs[output].notes.push_back(fmt::format(
        "the trace follows the first {} into later statements; --stream {} --at TIME traces another",
        difference.first.size(), report.outputs[output].text));
  }
}

}  // namespace

ReasonerReport report_on_reasoner(const ReasonerOutline& outline, Trace* trace, Runner& runner) {
  const patterns::Program& program = runner.job.program;
  ReasonerReport report = funnel_of(outline, program);
  const auto is_reached = [&](const patterns::Source& source) { return trace->reaches({.source = source}); };
  if (trace == nullptr) {
    note_what_is_empty(report, outline.is_waiting);
  } else if (std::ranges::any_of(program.reasoners[outline.reasoner].sources, is_reached)) {
    add_trace(report, outline, *trace, runner);
  } else {
    add_counts(report, outline);
    report.traced = ReasonerReport::Traced{};
  }
  return report;
}

}  // namespace semcep::engine::why
