// Incremental answers against those of evaluating each window from scratch.
#include <iostream>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "tests/queries/from_scratch.h"
#include "tests/support/files.h"
#include "tests/support/twins.h"

namespace semcep::query_twin {
namespace {

std::string turtle_of(const std::vector<Triple>& triples) {
  std::string text = kPrefixes;
  for (const Triple& triple : triples) text += fmt::format("{} .\n", fmt::join(triple, " "));
  return text;
}

// A difference of two ordered answers has no one order, so its lines are sorted.
std::string lines_in(const std::string& file, const Scenario& scenario) {
  if (!scenario.is_ordered || scenario.reports == 'R') return tests::contents_of(file);
  std::vector<std::string> lines;
  std::ifstream text(file);
  for (std::string line; std::getline(text, line);) lines.push_back(line + "\n");
  std::ranges::sort(lines);
  return fmt::format("{}", fmt::join(lines, ""));
}

engine::RunOptions options_for(const Scenario& scenario, const tests::ScratchFolder& folder) {
  engine::RunOptions options{.program = folder.write("program.cep", scenario.program),
                             .knowledge = {folder.write("kb.ttl", turtle_of(scenario.knowledge))},
                             .output = folder.path("output.jsonl"),
                             .close_windows = scenario.close_windows,
                             .notify = [](const std::string&) {}};
  for (const std::size_t stream : {0, 1}) {
    const std::string name = fmt::format("s{}", stream);
    options.inputs.push_back(
        name + "=" +
        folder.write(name + (scenario.is_rdf[stream] ? ".trig" : ".csv"), scenario.inputs[stream]));
  }
  return options;
}

// With small rounds, with terms reclaimed after each, or across checkpoints.
void run_somehow(engine::RunOptions options, const tests::ScratchFolder& folder, twin::Dice dice) {
  if (dice.between(0, 2) > 0) options.batch_size = dice.between(1, 3);
  if (dice.between(0, 1) > 0) options.reclaim_after = 1;
  if (engine::RunStats stats; dice.between(0, 5) > 0) return engine::run(options, stats);
  options.checkpoint = folder.path("checkpoints");
  twin::run_in_parts(options, dice);
}

TEST_CASE("a query's answers are those of evaluating each window from scratch") {
  const std::uint64_t first = twin::setting("SEMCEP_TWIN_FIRST_SEED", 1);
  const std::uint64_t seeds = twin::setting("SEMCEP_TWIN_SEEDS", 2000);
  std::uint64_t with_rows = 0;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    const Scenario scenario = random_scenario(seed);
    INFO(fmt::format("seed {}\n{}{}\n{}", seed, scenario.program, turtle_of(scenario.knowledge),
                     fmt::join(scenario.inputs, "\n")));
    const tests::ScratchFolder folder;
    try {
      run_somehow(options_for(scenario, folder), folder, twin::Dice(seed));
    } catch (const model::ProgramError& refusal) {
      REQUIRE_THAT(refusal.what(), Catch::Contains("this MINUS shares no variable"));
      continue;
    }
    evaluate_from_scratch(scenario, folder.path("expected.jsonl"));
    const std::string expected = lines_in(folder.path("expected.jsonl"), scenario);
    REQUIRE(lines_in(folder.path("output.jsonl"), scenario) == expected);
    with_rows += expected.empty() ? 0 : 1;
  }
  std::cout << with_rows << " of " << seeds << " queries had rows\n";
  if (seeds >= 100) CHECK(with_rows > seeds / 4);
}

}  // namespace
}  // namespace semcep::query_twin
