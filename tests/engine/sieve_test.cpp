// That the sieve drops what it should. That it changes no answer is for tests/twin to show.
#include "engine/sieve.h"

#include <catch2/catch.hpp>

#include "patterns/compile.h"

namespace semcep::engine {
namespace {

using Seconds = std::vector<std::uint32_t>;

// One round of 100 s with an event each second. Returns which of each step's events are kept.
std::vector<Seconds> sift(const std::string& pattern, const std::vector<Seconds>& by_step) {
  model::TermTable terms;
  const patterns::Compilation compiled = patterns::compile_text(
      "STREAM s (time TIMESTAMP) EVENT E { MATCH ALL " + pattern + " WITHIN 5s }", "p.cep", {}, terms);
  REQUIRE_FALSE(compiled.has_errors());
  Round round{{{}}, {}, 100 * model::kSecond};
  for (model::Time second = 0; second < 100; ++second)
    round.batches.front().times.push_back(second * model::kSecond);
  std::vector<enrichment::Selection> selections(by_step.size());
  std::vector<Cursor> cursors;
  for (std::size_t step = 0; step < by_step.size(); ++step) {
    for (const std::uint32_t second : by_step[step]) selections[step].push_back({second});
    cursors.emplace_back(Cursor{.step = step}).set_events(selections[step]);
  }

  Sieve sieve(compiled.program.complex_events.front(), cursors);
  sieve.narrow(round, cursors);
  std::vector<Seconds> kept(cursors.size());
  for (const Cursor& cursor : cursors) {
    for (const enrichment::Selected& event : cursor.events()) kept[cursor.step].push_back(event.row);
  }
  return kept;
}

TEST_CASE("the sieve keeps the events within a window of a needed one, or of the end of the round") {
  const Seconds often{14, 15, 20, 21, 25, 26, 94, 95};
  CHECK(sift("s AS a SEQ s AS b", {often, {20, 60}}) == std::vector<Seconds>{{15, 20, 95}, {20}});
  CHECK(sift("s AS a SEQ s AS b", {{20, 60}, often}) == std::vector<Seconds>{{20}, {20, 21, 25}});
  CHECK(sift("s AS a AND s AS b", {often, {20, 60}}) == std::vector<Seconds>{{15, 20, 21, 25, 95}, {20}});
}

TEST_CASE("the sieve asks for no step that a match can do without") {
  CHECK(sift("s AS a SEQ (s AS b OR s AS c)", {{10, 50}, {12, 30}, {}}) ==
        std::vector<Seconds>{{10, 50}, {12}, {}});
  CHECK(sift("s AS a SEQ NOT s AS b", {{10, 50}, {30}}) == std::vector<Seconds>{{10, 50}, {}});
}

}  // namespace
}  // namespace semcep::engine
