#include "engine/compare/comparison.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include "engine/compare/cut.h"
#include "engine/compare/match_file.h"
#include "engine/inputs.h"
#include "engine/planning.h"
#include "model/byte_reader.h"
#include "model/text.h"

namespace semcep::engine::compare {
namespace {

constexpr std::size_t kLongestQuote = 2000;

const Trial* baseline_of(const Trials& trials) {
  const auto found = std::ranges::find(trials.plans, "single", &Trial::plan);
  return found == trials.plans.end() ? nullptr : &*found;
}

void refuse_pipe(const std::string& location) {
  std::error_code is_no_file;
  if (location != "-" && !std::filesystem::is_other(location, is_no_file)) return;
  throw model::UsageError(fmt::format("{} can be read only once, but each plan needs it",
                                      location == "-" ? "standard input" : model::printable(location)),
                          "save it to a file, and give that");
}

using Inputs = std::vector<std::vector<std::string>>;

void require_repeatable(const Job& job, const Inputs& inputs) {
  for (std::size_t stream = 0; stream < inputs.size(); ++stream) {
    refuse_live(inputs[stream], "compare");
    std::ranges::for_each(inputs[stream], refuse_pipe);
    const model::Schema& schema = job.program.streams[stream].schema;
    if (inputs[stream].empty() || schema.time_attribute) continue;
    throw model::UsageError(
        fmt::format("the stream '{}' takes its times from the clock, so no two runs are alike", schema.name),
        "give it a TIMESTAMP attribute");
  }
  for (const kb::SourceLocation& source : job.knowledge) refuse_pipe(source.location);
}

// A slip in the last plan should not cost the runs of the others.
void check_plans(const Job& job, const CompareOptions& options, const Inputs& inputs) {
  RunOptions run = options.run;
  for (const std::string& plan : options.plans) {
    if (!strategy_named(plan)) refuse_pipe(plan);
    run.plan = plan;
    enrichment_options(job, run, inputs);
  }
}

[[noreturn]] void fail(const Difference& difference, const std::string& left, const std::string& right,
                       const std::string& setting) {
  const auto quote = [](const std::string& plan, const std::optional<std::string>& match) {
    return fmt::format("\n  {}: {}", model::printable(plan),
                       match ? model::printable(*match, kLongestQuote) : "no more matches");
  };
  throw model::DataError(fmt::format("the plans' matches differ{}, first at match {}{}{}", setting,
                                     model::with_thousands(difference.line), quote(left, difference.left),
                                     quote(right, difference.right)),
                         "check that neither the input nor the knowledge changed meanwhile, and that an "
                         "endpoint answers in full");
}

Trials run_trials(const CompareOptions& options, const std::vector<std::string>& plans,
                  std::optional<std::size_t> subgraphs = {}) {
  const std::string setting =
      subgraphs ? " with blocks cut to " + model::counted(*subgraphs, "subgraph") : "";
  const MatchFile first;
  Trials trials;
  for (const std::string& plan : plans) {
    if (options.on_trial) options.on_trial(model::printable(plan) + setting);
    const MatchFile later;
    RunOptions run = options.run;
    run.plan = plan;
    run.output = (trials.plans.empty() ? first : later).path();
    trials.plans.push_back(run_trial(run, subgraphs));
    if (run.stop != nullptr && *run.stop) throw model::Stopped();
    if (trials.plans.size() == 1) continue;
    if (const auto difference = first_difference(first, later))
      fail(*difference, plans.front(), plan, setting);
  }
  return trials;
}

std::vector<Trials> run_sweep(const CompareOptions& options, Trials whole, std::size_t most) {
  std::erase_if(whole.plans, [](const Trial& trial) { return !strategy_named(trial.plan); });
  if (whole.plans.empty() || most == 0) return {};
  std::vector<std::string> plans;
  std::ranges::transform(whole.plans, std::back_inserter(plans), &Trial::plan);
  std::vector<Trials> sweep;
  for (std::size_t subgraphs = 1; subgraphs < most; ++subgraphs)
    sweep.push_back(run_trials(options, plans, subgraphs));
  sweep.push_back(std::move(whole));
  return sweep;
}

}  // namespace

std::optional<double> Trials::speedup(const Trial& trial) const {
  const Trial* baseline = baseline_of(*this);
  if (baseline == nullptr || baseline->throughput() == 0) return std::nullopt;
  return trial.throughput() / baseline->throughput();
}

std::optional<double> Trials::saved(const Trial& trial, std::uint64_t Cost::*what) const {
  const Trial* baseline = baseline_of(*this);
  if (baseline == nullptr || baseline->total.*what == 0) return std::nullopt;
  return 1 - static_cast<double>(trial.total.*what) / static_cast<double>(baseline->total.*what);
}

Comparison compare_plans(const CompareOptions& given) {
  CompareOptions options = given;
  if (options.plans.empty()) options.plans = {"single", "two-step", "multi", "auto"};
  std::set<std::string> told;  // every run has the same warnings
  options.run.notify = [&](const std::string& message) {
    if (given.run.notify && told.insert(message).second) given.run.notify(message);
  };

  refuse_pipe(options.run.program);
  Job job(options.run);
  const Inputs inputs = assign_inputs(job, options.run.inputs);
  require_repeatable(job, inputs);
  check_plans(job, options, inputs);

  Comparison comparison{options.run.program, !options.run.no_cache, run_trials(options, options.plans)};
  if (options.sweep) comparison.sweep = run_sweep(options, comparison.whole, most_subgraphs(job));
  return comparison;
}

}  // namespace semcep::engine::compare
