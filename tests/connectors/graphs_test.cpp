#include <algorithm>
#include <array>
#include <random>

#include <catch2/catch.hpp>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include "model/byte_reader.h"
#include "tests/connectors/reading.h"
#include "tests/support/files.h"

namespace semcep::tests {
namespace {

using Catch::Contains;
using connectors::SourceOptions;

const std::string kPrologue = "PREFIX : <http://e/>\nPREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n";

std::string second(int count) { return model::format_time(count * model::kSecond); }

std::string at(const std::string& name, int count) {
  return fmt::format("{} <http://e/at> \"{}\"^^<http://www.w3.org/2001/XMLSchema#dateTime> .\n", name,
                     second(count));
}

Outcome read_trig(const std::string& text, const SourceOptions& options = {}) {
  return read_file(kPrologue + text, graphs(), options);
}

TEST_CASE("a graph takes the time just before or after it, and its name may come again") {
  const Outcome outcome =
      read_trig(at(":g", 1) + ":g { :s :p 1 }\n" + "GRAPH :g { :s :p 2 }\n" + at(":g", 2) + "{ " +
                at("<h>", 3) + "}\n<h> { :s a :C ; :p 'x'@EN , \"x\"@en }");
  CHECK(outcome.events == Lines{second(1) + " :g { :s :p 1 . }", second(2) + " :g { :s :p 2 . }",
                                second(3) + " :h { :s <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> :C . "
                                            ":s :p \"x\"@en . :s :p \"x\"@en . }"});
  CHECK(outcome.lines == std::vector<std::uint64_t>{3, 5, 7});
  CHECK(outcome.error + outcome.notes == "");
}

TEST_CASE("N-Quads is told by its content") {
  const std::string text = at("_:b1", 1) + "_:b1 <http://e/p> _:b2 _:b1 .\n_:b2 <http://e/p> \"é\" _:b1 .\n" +
                           "_:b2 <http://e/p> <http://e/o> <http://e/g> .\n" + at("<http://e/g>", 2);
  const Lines expected{second(1) + " _:0.1 { _:0.1 :p _:0.2 . _:0.2 :p \"é\" . }",
                       second(2) + " :g { _:1.1 :p :o . }"};
  CHECK(read_pipe(text, graphs()).events == expected);
  CHECK(read_file(text, graphs(), {.chunk_size = 1}).events == expected);
}

TEST_CASE("times may have zones, and be stamps or plain strings") {
  const auto time = GENERATE(as<std::string>(), R"("1970-01-01T02:00:01+02:00"^^xsd:dateTime)",
                             R"("1969-12-31T23:00:01-01:00"^^xsd:dateTimeStamp)", R"("1970-01-01T00:00:01")");
  CHECK(read_trig(":g :at " + time + " . :g { :s :p 1 }").events == Lines{second(1) + " :g { :s :p 1 . }"});
}

TEST_CASE("a time alone is a heartbeat, and other default triples are passed over") {
  const Outcome outcome =
      read_trig(at(":g", 1) + ":g :by :x, :y .\n:g { :s :p 1 }\n" + at(":tick", 9) + ":tick {}");
  CHECK(outcome.events.size() == 1);
  CHECK(outcome.clock == 9 * model::kSecond);
  CHECK(outcome.notes ==
        "ticks.csv:4: note: passed over 2 triples of the default graph, starting here: :g :by :x, :y .\n");
}

TEST_CASE("a bad event is rejected with its line, and spoils no other") {
  const auto [bad, reject] = GENERATE(table<std::string, std::string>({
      {":x { :s :p 0 }", "5: the graph <http://e/x> has no time"},
      {":x :at 'noon' .\n:x { :s :p 0 }",
       "5: the time of <http://e/x> is \"noon\", which is no xsd:dateTime"},
      {":x { :s :p 0 }\n:x :at :noon .", "5: the time of <http://e/x> is <http://e/noon>"},
      {":x :at '9999-01-01T00:00:00Z'^^xsd:dateTime .", "from 1678 to 2261"},
      {":x {\n :s no:p 0 }", "6: the prefix 'no:' is not declared"},
      {":x { :s :p \"open }", "5: line end in short string"},
      {":x { :s :p <open }", "5: "},
      {":x { :s :p }", "5: "},
      {":x { :s :p " + std::string(2000, '(') + " }", "5: brackets are nested"},
  }));
  const std::string text = at(":a", 1) + ":a { :s :p 1 }\n" + bad + "\n" + at(":b", 2) + ":b { :s :p 2 }";
  const Outcome skipped = read_trig(text, {.skip_rejects = true});
  CHECK(skipped.events.size() == 2);
  REQUIRE(skipped.rejects.size() == 1);
  CHECK_THAT(skipped.rejects[0], Contains(reject));
  CHECK(skipped.records == Lines{bad});

  const Outcome stopped = read_trig(text);
  CHECK(stopped.events.size() == 1);
  CHECK_THAT(stopped.error, Catch::StartsWith("ticks.csv:") && Contains(reject));
}

TEST_CASE("a file that is cut short, endless or no RDF is an error") {
  CHECK_THAT(read_trig(at(":g", 1) + ":g { :s :p 1").error, Contains("ticks.csv:4:"));
  CHECK_THAT(read_trig(":g { :s :p '''" + std::string(40 << 20, 'x')).error,
             Contains("ticks.csv:3: the statement is longer than 16 MiB"));
  CHECK_THAT(read_file("time,price\n1,2\n", graphs()).error, Contains("ticks.csv:1:"));
  CHECK(read_file("", graphs()) == Outcome());
}

TEST_CASE("a late graph is a reject unless the delay covers it") {
  const std::string text = kPrologue + at(":a", 5) + ":a { :s :p 1 }\n" + at(":b", 3) + ":b { :s :p 2 }\n";
  CHECK_THAT(read_pipe(text, graphs()).error, Contains(":5: the event at") && Contains("--max-delay 2s"));
  CHECK(read_pipe(text, graphs(), {.max_delay = 2 * model::kSecond}).lines ==
        std::vector<std::uint64_t>{5, 3});
}

TEST_CASE("graphs of any size survive sorting, spilling and reclaiming, and files share no blank node") {
  std::mt19937 random(1);
  std::vector<int> seconds(600);
  std::ranges::generate(seconds, [count = 0]() mutable { return count++; });
  std::ranges::shuffle(seconds, random);
  std::array<std::string, 2> texts{kPrologue, kPrologue};
  Lines expected(seconds.size());
  for (std::size_t number = 0; number < seconds.size(); ++number) {
    std::string written;
    std::string read;
    for (unsigned count = 1 + random() % 60; count > 0; --count) {
      const std::string rest = fmt::format(" :p{} :o{} . ", random() % 9, random() % 70);
      written += "_:x" + rest;
      read += fmt::format("_:{}.1{}", number, rest);
    }
    texts[number % 2] += at(":g", seconds[number]) + ":g { " + written + "}\n";
    expected[seconds[number]] = second(seconds[number]) + " :g { " + read + "}";
  }
  const ScratchFolder folder;
  folder.write("0.trig", texts[0]);
  folder.write("1.trig", texts[1]);
  const Outcome outcome = read_all(graphs(),
                                   {.locations = {folder.path("*.trig")},
                                    .batch_size = GENERATE(1U, 50U),
                                    .chunk_size = 100,
                                    .sort_memory = GENERATE(20'000U, 1U << 24)},
                                   true);
  CHECK(outcome.error == "");
  CHECK(outcome.events == expected);
}

TEST_CASE("a pipe's event comes before anything more is written") {
  const std::string quad = "<http://e/s> <http://e/p> <http://e/o> <http://e/g> .\n";
  const auto [text, events] = GENERATE_COPY(table<std::string, std::size_t>({
      {kPrologue + at(":g", 7) + ":g { :s :p 1 }", 1},
      {kPrologue + ":g { :s :p 'é' }\n" + at(":g", 7), 1},
      {quad + at("<http://e/g>", 7), 1},
      {at("<http://e/g>", 7) + quad + quad + "\n", 1},
      {at("<http://e/g>", 7), 0},
  }));
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  REQUIRE(write(ends[1], text.data(), text.size()) == std::ssize(text));
  std::atomic<bool> stop = false;
  const auto stop_if_drained = [&] {
    pollfd input{.fd = ends[0], .events = POLLIN};
    stop = poll(&input, 1, 0) == 0;
  };
  model::TermTable terms;
  const auto source = connectors::open_rdf_source(
      graphs(), "", "http://e/at",
      {.locations = {"/dev/fd/" + std::to_string(ends[0])}, .before_waiting = stop_if_drained, .stop = &stop},
      terms);
  model::EventBatch batch;
  REQUIRE(source->read(batch));
  CHECK(batch.size() == events);
  CHECK(batch.clock == 7 * model::kSecond);
  CHECK_THROWS_AS(source->read(batch), model::Stopped);
  close(ends[0]);
  close(ends[1]);
}

}  // namespace
}  // namespace semcep::tests
