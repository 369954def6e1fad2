// Times the engine on one thread with its output aside: matches are made, column by column, but only counted.
//
//   count_matches memory|file PROGRAM [--input FILE] [--kb SOURCE] [--param NAME=VALUE]
//
// `memory` parses the whole input first, and times the rest: look-ups in the knowledge, and detection.
// `file` times everything from compiling the program on. Both print the events, the matches and the seconds.
#include <chrono>
#include <cstdio>
#include <utility>

#include <fmt/format.h>

#include "engine/inputs.h"
#include "engine/replay.h"

namespace {

using namespace semcep;
using Clock = std::chrono::steady_clock;

class CountingSink final : public model::ResultSink {
 public:
  void write(std::size_t /*schema*/, const model::ResultRow& /*row*/) override { ++matches; }
  void flush() override {}
  void finish() override {}

  std::uint64_t matches = 0;
};

class HeldEvents final : public connectors::EventSource {
 public:
  explicit HeldEvents(connectors::EventSource& source) {
    for (model::EventBatch batch; source.read(batch);) batches_.push_back(batch);
  }

  bool read(model::EventBatch& batch) override {
    if (next_ == batches_.size()) return false;
    std::swap(batch, batches_[next_++]);
    return true;
  }

  void mark(model::LiveTerms& live) override {
    for (std::size_t batch = next_; batch < batches_.size(); ++batch) batches_[batch].mark(live);
  }

 private:
  std::vector<model::EventBatch> batches_;
  std::size_t next_ = 0;
};

std::optional<engine::RunOptions> options_from(std::span<const std::string> words) {
  if (words.size() % 2 == 0) return std::nullopt;
  engine::RunOptions options{.program = words[0], .max_delay = 0};
  for (std::size_t word = 1; word < words.size(); word += 2) {
    const std::string& value = words[word + 1];
    if (words[word] == "--input") {
      options.inputs.push_back(value);
    } else if (words[word] == "--kb") {
      options.knowledge.push_back(value);
    } else if (const std::size_t sign = value.find('='); words[word] == "--param" && sign != value.npos) {
      options.params[value.substr(0, sign)] = value.substr(sign + 1);
    } else {
      return std::nullopt;
    }
  }
  return options;
}

void count_matches(const engine::RunOptions& options, bool from_memory) {
  Clock::time_point started = Clock::now();
  engine::Job job(options);
  std::vector<std::vector<std::string>> inputs = engine::assign_inputs(job, options.inputs);
  enrichment::Options planning = engine::enrichment_options(job, options, inputs);
  kb::Knowledge knowledge(job.knowledge, job.terms, engine::knowledge_options(job, options));

  std::vector<std::pair<std::size_t, std::unique_ptr<HeldEvents>>> held;
  for (std::size_t stream = 0; from_memory && stream < inputs.size(); ++stream) {
    if (inputs[stream].empty()) continue;
    const connectors::SourceOptions reading{.locations = std::exchange(inputs[stream], {}), .max_delay = 0};
    const auto source = connectors::open_source(job.program.streams[stream].schema, reading, job.terms);
    held.emplace_back(stream, std::make_unique<HeldEvents>(*source));
    started = Clock::now();
  }

  CountingSink sink;
  engine::Replay replay(job, options, inputs, std::move(planning), knowledge, sink);
  for (auto& [stream, events] : held) replay.add_source(stream, std::move(events));
  replay.run();
  const std::chrono::duration<double> seconds = Clock::now() - started;
  engine::RunStats stats;
  replay.count(stats);
  fmt::print("{} {} {}\n", stats.events, sink.matches, seconds.count());
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool has_mode = !words.empty() && (words[0] == "memory" || words[0] == "file");
  const auto options = has_mode ? options_from(std::span(words).subspan(1)) : std::nullopt;
  if (!options) {
    std::fputs("usage: count_matches memory|file PROGRAM [--input FILE] [--kb SOURCE] [--param NAME=VALUE]\n",
               stderr);
    return 2;
  }
  count_matches(*options, words[0] == "memory");
} catch (const std::exception& error) {
  std::fprintf(stderr, "count_matches: %s\n", error.what());
  return 1;
}
