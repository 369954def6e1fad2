// What the random programs of tests/twin lack: the library and shards against a run on files.
#include "tests/embed/fronts.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "engine/include/semcep/semcep.h"
#include "engine/shard/layout.h"
#include "engine/shard/router.h"
#include "engine/shard/shard.h"
#include "engine/shard/transcriber.h"
#include "tests/support/files.h"

namespace semcep::twin {
namespace {

namespace shard = engine::shard;

constexpr const char* kStreams = R"(PREFIX : <http://example.org/>
STREAM s (time TIMESTAMP, k STRING, n INTEGER, id IRI = <http://example.org/{k}>) AS e { ?e :k e.k ; :n e.n }
STREAM m (time TIMESTAMP, k STRING, n INTEGER, mean DOUBLE = AVG(n) OVER 6s BY k)
STREAM g RDF <http://example.org/g>
STREAM clock EVERY 4s
)";
constexpr const char* kPair =
    "EVENT Pair { MATCH s AS a { FILTER (a.n > 2) } SEQ s AS b { FILTER (b.n > 2) } WITHIN 9s PARTITION BY k "
    "SELECT a.k AS k, b.n AS n }\n";

struct Example {
  std::string statements;
  std::string layout;  // of its last branch
};

std::vector<Example> examples() {
  const std::string pair = kPair;
  return {
      {pair + "EVENT Two { MATCH Pair AS a SEQ NOT m WITHIN 3s PARTITION BY k }", "k"},
      {pair + "EVENT Two { MATCH Pair AS a SEQ Pair AS b WITHIN 9s PARTITION BY n }",
       "'Pair' is partitioned otherwise than a statement that reads it"},
      {"EVENT One { MATCH s PARTITION BY n SELECT s.n / 3 > 0.9 AS n } EVENT Two { MATCH One SEQ One AS b "
       "WITHIN 2s PARTITION BY n }",
       "'One' does not select its own 'n' under that name"},
      {"EVENT E { MATCH s AS a SEQ s AS b WITHIN 5s PARTITION BY n, id SUPPRESS 9s BY a.k }", "id n"},
      {"EVENT E { MATCH m { FILTER (m.n > m.mean) } PARTITION BY k }", "k"},
      {"EVENT E { MATCH m { FILTER (m.n > m.mean) } PARTITION BY n }",
       "the moving aggregate 'mean' is not BY n"},
      {"EVENT E { MATCH clock SEQ NOT s { FILTER (s.n = 1) } WITHIN 2s }", "'E' has no PARTITION BY"},
      {"EVENT E { MATCH g AS a { ?x :n ?n } SEQ s { ?s :n ?n } WITHIN 5s SELECT ?n, ?x }",
       "'E' has no PARTITION BY"},
      {"REGISTER QUERY Q AS SELECT ?k (SUM(?n) AS ?sum) FROM STREAM s [RANGE 6s STEP 3s] WHERE { ?e :k ?k ; "
       ":n ?n } GROUP BY ?k",
       "'Q' is no pattern"},
      {"RULES R CLOCK 1s { seen(K) :- m(K, _, _) [3s]. idle :- not seen(\"k1\"). #show idle/0. }",
       "'R' is no pattern"},
  };
}

Feed random_feed(const std::string& program, Dice& dice) {
  Feed feed{.program = program, .close_windows = dice.chance(30)};
  for (const std::string stream : {"s", "m", "g"}) {
    for (int second = dice.between(0, 5); second < 50; second += dice.between(0, 2)) {
      const std::string time = fmt::format("2024-01-02T10:00:{:02}Z", second);
      std::vector<std::string>& messages = feed.messages[stream];
      const int number = dice.between(1, 4);
      messages.push_back(
          stream != "g"
              ? fmt::format(R"({{"time": "{}", "k": "k{}", "n": {}}})", time, dice.between(1, 5), number)
              : fmt::format(R"(<urn:g{0}> <http://www.w3.org/ns/prov#generatedAtTime> "{1}" . )"
                            R"(<urn:g{0}> {{ <urn:é{0}> <http://example.org/n> {2} }})",
                            messages.size(), time, number));
    }
  }
  return feed;
}

std::string on_files(const Feed& feed, const tests::ScratchFolder& folder) {
  std::vector<std::string> inputs;
  inputs.reserve(feed.messages.size());
  for (const auto& [stream, messages] : feed.messages)
    inputs.push_back(stream + "=" + folder.write(stream, fmt::format("{}\n", fmt::join(messages, "\n"))));
  std::string output;
  run(Program::load(feed.program), inputs, [&](const Match& match) { output.append(match.json()) += '\n'; },
      {.close_windows = feed.close_windows});
  return output;
}

TEST_CASE("each kind of statement gives the same on files, in the library and in shards") {
  const Example example = GENERATE(from_range(examples()));
  CAPTURE(example.statements);
  const tests::ScratchFolder folder;
  const std::string program = folder.write("program.cep", kStreams + example.statements);
  const engine::Job job({.program = program});
  const shard::Branch branch = shard::branches_of(job).back();
  CHECK(fmt::format("{}{}", fmt::join(branch.key, " "), branch.obstacle) == example.layout);
  std::size_t matches = 0;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Feed feed = random_feed(program, dice);
    const std::string expected = on_files(feed, folder);
    matches += lines_of(expected).size();
    REQUIRE(sorted_lines(through_shards(feed, dice)) == sorted_lines(expected));
    // In the library, a stream that nothing reads does not start the clock.
    std::erase_if(feed.messages, [&](const auto& each) {
      const auto is_it = [&](std::size_t stream) {
        return job.program.streams[stream].schema.name == each.first;
      };
      return branch.needs_every_event &&
             std::ranges::none_of(branch.feeds, is_it, &shard::Branch::Feed::stream);
    });
    REQUIRE(through_library(feed, dice) == on_files(feed, folder));
  }
  CHECK(matches > 8);
}

TEST_CASE("a router sends only what a step can take, to key groups that never change") {
  const engine::RunOptions options{.program_text = std::string(kStreams) + kPair};
  shard::Transcriber transcriber(options, "s");
  shard::Router router(options, 128);
  std::vector<std::size_t> groups;
  const auto route = [&](std::string_view message, model::Time watermark) {
    return router.route(transcriber.transcribe(message, {}).records, watermark,
                        [&](std::size_t group, std::string_view) { groups.push_back(group); });
  };
  CHECK(route("1970-01-01T00:00:01Z,SAP,3\n1970-01-01T00:00:01Z,IBM,3\n1970-01-01T00:00:02Z,BMW,1", 0) ==
        2 * model::kSecond);
  CHECK(groups == std::vector<std::size_t>{69, 56});
  const model::TermTable terms;
  for (const model::Value one :
       {model::Value::integer(1), model::Value::real(1), model::Value::decimal({10, 1})})
    CHECK(shard::key_group_of({&one, 1}, 128, terms) == 99);
  CHECK_THROWS_WITH(route("1970-01-01T00:00:01Z,SAP,3", 2 * model::kSecond), Catch::Contains("is late"));

  const std::string record(transcriber.transcribe("1970-01-01T00:00:01Z,SAP,3", {}).records);
  for (std::size_t size = 1; size < record.size(); ++size) {
    std::string cut = record.substr(0, size);
    cut.front() = static_cast<char>(size);
    CHECK_THROWS_WITH(router.route(cut, 0, {}), Catch::Contains("malformed"));
  }
}

TEST_CASE("a shard refuses the state of another key") {
  const engine::RunOptions options{.program_text = std::string(kStreams) + kPair};
  const shard::Shard::States states = shard::Shard(options, 4, {}, {}).save(0, 3);
  CHECK_THROWS_WITH(shard::Shard(options, 8, states, {}),
                    Catch::Contains("4 key groups by k, and this job has 8"));
}

}  // namespace
}  // namespace semcep::twin
