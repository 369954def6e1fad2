#include "engine/learn.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "engine/inputs.h"
#include "engine/replay.h"
#include "engine/weight_search.h"
#include "model/byte_reader.h"
#include "model/text.h"
#include "patterns/rules.h"

namespace semcep::engine {
namespace {

class MistakeCounter final : public model::ResultSink {
 public:
  explicit MistakeCounter(const Job& job) {
    for (const std::size_t emitted : job.emitted) {
      const patterns::Producer& producer = job.program.producers[emitted];
      is_atom_.push_back(producer.kind == patterns::Producer::Kind::kReasoner &&
                         job.program.reasoners[producer.index].rules != nullptr);
    }
  }

  // An atom's last column is `holds`.
  void write(std::size_t schema, const model::ResultRow& row) override {
    if (!is_atom_[schema] || row.cells.back().as_boolean()) ++count_;
  }
  void flush() override {}
  void finish() override {}

  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  std::vector<bool> is_atom_;
  std::uint64_t count_ = 0;
};

void require_losses(const Job& job, const std::vector<std::string>& losses) {
  std::vector<std::string> names;
  names.reserve(job.program.producers.size());
  for (const patterns::Producer& producer : job.program.producers) names.push_back(producer.result.event);
  for (const std::string& loss : losses) {
    if (std::ranges::count(names, loss) > 0) continue;
    throw model::UsageError(
        fmt::format("--loss: the program reports nothing named '{}'", model::printable(loss)),
        hint_for_name(loss, names, "the names that it reports"));
  }
}

void require_repeatable(const Job& job, const RunOptions& options) {
  const auto inputs = assign_inputs(job, options.inputs);
  for (std::size_t stream = 0; stream < inputs.size(); ++stream) {
    require_rereadable(inputs[stream], "learn");
    const model::Schema& schema = job.program.streams[stream].schema;
    if (inputs[stream].empty() || schema.time_attribute) continue;
    throw model::UsageError(
        fmt::format("the stream '{}' takes its times from the clock, so no two runs are alike", schema.name),
        "give it a TIMESTAMP attribute");
  }
  for (const kb::SourceLocation& source : job.knowledge) refuse_pipe(source.location, "learn");
}

// Also refuses what cannot be learnt from.
std::vector<std::pair<std::string, double>> first_weights(const LearnOptions& options) {
  refuse_pipe(options.run.program, "learn");
  RunOptions quiet = options.run;
  quiet.notify = [](const std::string&) {};  // the first run gives the warnings
  const Job job(quiet);
  require_losses(job, options.losses);
  auto weights = patterns::weights_of(job.program);
  if (weights.empty()) {
    throw model::UsageError(
        fmt::format("{}: no soft rule has a named weight, so there is nothing to learn", options.run.program),
        "write a word for a weight, as in: w_rain ~ wet :- cloudy.");
  }
  require_repeatable(job, options.run);
  return weights;
}

// The shortest that reads back as the same double, without an exponent.
std::string spelling(double weight) {
  std::array<char, 400> text{};  // the least double has 324 places
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), weight, std::chars_format::fixed).ptr};
}

// Nothing if the run was stopped. Weights are bound when a program is compiled, so each run is a new job.
std::optional<std::uint64_t> count_mistakes(const RunOptions& options) {
  try {
    Job job(options);
    kb::Knowledge knowledge(job.knowledge, job.terms, knowledge_options(job, options));
    MistakeCounter counter(job);
    const auto inputs = assign_inputs(job, options.inputs);
    Replay replay(job, options, inputs, knowledge, counter);
    replay.run();
    if (options.stop != nullptr && *options.stop) return std::nullopt;
    RunStats stats;
    replay.count(stats);
    if (stats.rejected > 0)
      options.notify(
          fmt::format("warning: each run skips {}", model::counted(stats.rejected, "bad or late record")));
    return counter.count();
  } catch (const model::Stopped&) {
    return std::nullopt;
  }
}

}  // namespace

Learnt learn(const LearnOptions& options) {
  std::vector<std::string> names;
  WeightSearch start;
  for (const auto& [name, value] : first_weights(options)) {
    names.push_back(name);
    start.weights.push_back(value);
  }

  const auto tell = options.run.notify ? options.run.notify : [](const std::string&) {};
  RunOptions run = options.run;
  run.emit = options.losses;
  run.writes_stores = false;
  Learnt learnt;
  // Later runs would only say it all again.
  run.notify = [&](const std::string& message) {
    if (learnt.runs == 0) tell(message);
  };
  const LossOf loss_of = [&](const std::vector<double>& weights) -> std::optional<std::uint64_t> {
    if (learnt.runs >= std::max<std::uint64_t>(options.max_runs, 1)) return std::nullopt;
    std::string tried;
    for (std::size_t weight = 0; weight < names.size(); ++weight) {
      run.params[names[weight]] = spelling(weights[weight]);
      tried += fmt::format(" {}={}", names[weight], run.params[names[weight]]);
    }
    const std::optional<std::uint64_t> loss = count_mistakes(run);
    if (!loss) return std::nullopt;
    if (++learnt.runs == 1) learnt.first_loss = learnt.loss = *loss;
    learnt.loss = std::min(learnt.loss, *loss);
    tell(fmt::format("run {}: loss {} (best {}) with{}", learnt.runs, *loss, learnt.loss, tried));
    return loss;
  };

  if (!loss_of(start.weights)) throw model::Stopped();
  start.loss = learnt.first_loss;
  const WeightSearch best = search_weights(std::move(start), loss_of);
  for (std::size_t weight = 0; weight < names.size(); ++weight)
    learnt.weights.emplace_back(names[weight], spelling(best.weights[weight]));
  learnt.has_settled = best.has_settled;
  return learnt;
}

}  // namespace semcep::engine
