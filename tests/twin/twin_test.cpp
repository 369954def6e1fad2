// The engine against a brute-force reading of the language, on seeded random programs.
#include <cstdlib>
#include <iostream>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "engine/session.h"
#include "model/diagnostic.h"
#include "tests/embed/fronts.h"
#include "tests/support/files.h"
#include "tests/support/twins.h"
#include "tests/twin/answer.h"
#include "tests/twin/dice.h"
#include "tests/twin/random_plan.h"
#include "tests/twin/random_scenario.h"
#include "tests/twin/shrink.h"
#include "tests/twin/text.h"

namespace semcep::twin {
namespace {

constexpr std::uint64_t kDefaultSeeds = 2500;
constexpr std::uint64_t kSeedsPerResuming = 4;
constexpr int kMostMismatches = 5;
constexpr const char* kRandomPlan = "random";
constexpr std::string_view kRefused = "the program was refused: ";

// The usual options, and some that put a border between all events and keep the engine forgetting.
std::vector<engine::RunOptions> tunings(std::uint64_t seed) {
  Dice dice(seed);
  engine::RunOptions tight;
  tight.batch_size = dice.one_of({1, 1, 2, 3, 7});
  tight.threads = dice.one_of({1, 1, 2, 4});
  if (dice.chance(60)) tight.cache_size = dice.one_of({1, 300});
  if (dice.chance(60)) tight.reclaim_after = 1;
  if (dice.chance(50)) tight.max_delay = dice.between(0, 3) * model::kSecond;
  tight.plan = dice.one_of({"auto", "single", "two-step", "multi", kRandomPlan, kRandomPlan, kRandomPlan});
  tight.no_cache = tight.plan != kRandomPlan && dice.chance(30);
  if (seed % kSeedsPerResuming != 0) return {{}, tight};
  engine::RunOptions resuming{.checkpoint = "checkpoints"};
  resuming.batch_size = dice.one_of({1, 2, 3});
  return {{}, tight, resuming};
}

// Fractions as the twin spells them: `2.0` is `2`, and an average has nine digits.
std::string with_plain_numbers(const std::string& output) {
  std::string text;
  for (const char* at = output.c_str(); *at != '\0';) {
    const bool starts_value =
        !text.empty() && std::string_view(":,[").find(text.back()) != std::string_view::npos;
    const bool in_time = text.ends_with(':') && !text.ends_with("\":");
    if (starts_value && !in_time && *at >= '0' && *at <= '9') {
      char* end = nullptr;
      text += json(std::strtod(at, &end));
      at = end;
    } else {
      text += *at++;
    }
  }
  return text;
}

std::string engine_answer(const Scenario& scenario, engine::RunOptions options) {
  const tests::ScratchFolder folder;
  for (const auto& [name, text] : files_of(scenario)) folder.write(name, text);
  options.program = folder.path(kProgramFile);
  for (const Stream& stream : scenario.streams)
    options.inputs.push_back(stream.name + "=" + folder.path(file_of(stream)));
  options.output = folder.path("output.jsonl");
  options.close_windows = scenario.close_windows;
  options.notify = [](const std::string&) {};
  try {
    Dice dice(options.batch_size + options.threads);
    if (options.plan == kRandomPlan) options.plan = folder.write("plan.json", random_plan(options, dice));
    if (engine::RunStats stats; options.checkpoint.empty()) {
      engine::run(options, stats);
    } else {
      options.checkpoint = folder.path(options.checkpoint);
      dice = Dice(std::hash<std::string>()(tests::contents_of(options.program)));
      run_in_parts(options, dice);
    }
  } catch (const model::ProgramError& error) {
    return std::string(kRefused) + error.what();
  } catch (const std::exception& error) {
    return fmt::format("the run failed: {}\n", error.what());
  }
  return with_plain_numbers(tests::contents_of(options.output));
}

std::string as_case(const Scenario& scenario, const engine::RunOptions& options, std::uint64_t seed) {
  std::string text = fmt::format(
      "Seed {}, with the plan {}, batch_size {}, cache_size {} and reclaim_after {}. The engine says:\n{}-- "
      "command "
      "--\nrun {}",
      seed, options.plan, options.batch_size, options.cache_size, options.reclaim_after,
      engine_answer(scenario, options), kProgramFile);
  for (const Stream& stream : scenario.streams)
    text += fmt::format(" --input {}={}", stream.name, file_of(stream));
  if (scenario.close_windows) text += " --close-windows";
  if (!options.checkpoint.empty()) text += " --checkpoint " + options.checkpoint;
  if (options.no_cache) text += " --no-cache";
  if (options.threads > 1) text += fmt::format(" --threads {}", options.threads);
  if (options.max_delay) text += " --max-delay " + model::format_duration(*options.max_delay);
  text += '\n';
  for (const auto& [name, content] : files_of(scenario)) text += fmt::format("-- {} --\n{}", name, content);
  return text + "-- expected --\n" + answer_of(scenario).value();
}

std::string smallest_case(const Scenario& scenario, const engine::RunOptions& options, std::uint64_t seed) {
  const auto still_fails = [&](const Scenario& smaller) {
    const std::string found = engine_answer(smaller, options);
    if (found.starts_with(kRefused)) return false;
    const auto expected = answer_of(smaller);
    return expected && found != *expected;
  };
  return as_case(still_fails(scenario) ? shrink(scenario, still_fails) : scenario, options, seed);
}

TEST_CASE("the engine finds what brute force finds") {
  const std::uint64_t first = setting("SEMCEP_TWIN_FIRST_SEED", 0);
  const std::uint64_t seeds = setting("SEMCEP_TWIN_SEEDS", kDefaultSeeds);
  std::uint64_t compared = 0;
  std::uint64_t with_matches = 0;
  int mismatches = 0;
  for (std::uint64_t seed = first; seed < first + seeds && mismatches < kMostMismatches; ++seed) {
    CAPTURE(seed);
    const Scenario scenario = random_scenario(seed);
    const auto expected = answer_of(scenario);
    if (!expected) continue;
    ++compared;
    if (!expected->empty()) ++with_matches;
    for (const engine::RunOptions& options : tunings(seed)) {
      if (engine_answer(scenario, options) == *expected) continue;
      ++mismatches;
      std::cout << "==== mismatch\n" << smallest_case(scenario, options, seed) << "====" << std::endl;
      break;
    }
  }
  std::cout << fmt::format("compared {} scenarios, {} of them with matches\n", compared, with_matches);
  REQUIRE(mismatches == 0);
  if (seeds >= 100) {
    CHECK(compared >= seeds * 9 / 10);
    CHECK(with_matches >= compared / 2);
  }
}

TEST_CASE("the library and shards find what brute force finds") {
  const std::uint64_t first = setting("SEMCEP_TWIN_FIRST_SEED", 0);
  const std::uint64_t seeds = setting("SEMCEP_TWIN_SEEDS", kDefaultSeeds) / 3;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    const Scenario scenario = random_scenario(seed);
    const auto expected = answer_of(scenario);
    if (!expected) continue;
    const tests::ScratchFolder folder;
    const std::map<std::string, std::string> files = files_of(scenario);
    for (const auto& [name, text] : files) folder.write(name, text);
    Feed feed{.program = folder.path(kProgramFile), .close_windows = scenario.close_windows};
    for (const Stream& stream : scenario.streams)
      feed.messages[stream.name] = lines_of(files.at(file_of(stream)));
    CAPTURE(seed, files.at(kProgramFile));
    Dice dice(seed);
    REQUIRE(with_plain_numbers(through_library(feed, dice)) == *expected);
    REQUIRE(sorted_lines(with_plain_numbers(through_shards(feed, dice))) == sorted_lines(*expected));
  }
}

}  // namespace
}  // namespace semcep::twin
