#include "planner/demand.h"

#include <numeric>

#include "tests/patterns/compiling.h"

namespace semcep::planner {
namespace {

struct Demanded {
  explicit Demanded(const std::string& statements) : compiled(statements) {
    std::vector<std::size_t> events(compiled.program().complex_events.size());
    std::iota(events.begin(), events.end(), 0);
    demand = demand_of(compiled.program(), events, {}, compiled.terms);
  }

  [[nodiscard]] const Block& block_of(std::size_t step) const {
    const Test::BlockPlace place = demand.tests[demand.statements.back().step_tests[step][0]].block.value();
    return demand.groups[place.group].blocks[place.block];
  }
  [[nodiscard]] bool joins_with_another(std::size_t step) const {
    return std::ranges::any_of(block_of(step).subgraphs, [&](std::size_t subgraph) {
      return demand.groups[0].subgraphs[subgraph].foreign_triples > 0;
    });
  }

  tests::Compiled compiled;
  Demand demand;
};

TEST_CASE("a block is cut into a chain for each leaf, with the filters that fit it") {
  const Demanded star(R"(EVENT E { MATCH ticks AS t {
    ?c :ticker t.symbol ; :site/:in :Europe ; :staff ?n ; :sales ?m . OPTIONAL { ?c :owner ?o }
    FILTER (?n > 10 && ?m > ?n && t.price > 5) } })");
  REQUIRE(star.demand.groups.size() == 1);
  const Group& group = star.demand.groups[0];
  CHECK(group.key == std::vector<std::size_t>{1});
  std::multiset<std::pair<std::size_t, std::size_t>> triples_and_filters;
  for (const Subgraph& subgraph : group.subgraphs)
    triples_and_filters.emplace(subgraph.triples.size(), subgraph.filters.size());
  CHECK(triples_and_filters == std::multiset<std::pair<std::size_t, std::size_t>>{{2, 0}, {2, 1}, {3, 0}});
  CHECK(star.demand.tests[star.demand.statements[0].step_tests[0][0]].column_filters.size() == 1);
}

TEST_CASE("equal blocks and subgraphs are shared, whatever their variables are called") {
  const Demanded three(R"(
    EVENT A { MATCH ticks AS a { ?x :ticker a.symbol ; a :Bank ; :in :Europe } }
    EVENT B { MATCH ticks AS b { ?y :ticker b.symbol ; a :Bank ; :in :Europe . FILTER (b.price > 1) } }
    EVENT C { MATCH ticks AS c { ?z :ticker c.symbol ; :in :Asia ; a :Bank } })");
  REQUIRE(three.demand.groups.size() == 1);
  const Group& group = three.demand.groups[0];
  CHECK(group.subgraphs.size() == 3);
  REQUIRE(group.blocks.size() == 2);
  CHECK(group.blocks[0].users == std::vector<std::string>{"A.a", "B.b"});
}

TEST_CASE("a filter on another attribute stays out of the key") {
  const Demanded demanded(
      "EVENT Big = ticks AS t { ?c :ticker t.symbol ; :staff ?n FILTER (?n > t.volume) } EVENT E { MATCH Big "
      "}");
  CHECK(demanded.demand.groups.at(0).key == std::vector<std::size_t>{1});
}

TEST_CASE("all keys are listed only where that gives each key's answer") {
  const auto [block, can_list] = GENERATE(table<std::string, bool>({
      {"?c :ticker t.symbol ; :in+ :Europe", true},
      {"t.company :in* ?place", false},
      {"OPTIONAL { t.company :staff ?n }", false},
      {"t.company :staff ?n MINUS { ?other :staff ?n ; :owns t.company }", false},
      {"t.company :staff ?n FILTER NOT EXISTS { t.company a :Bank }", false},
  }));
  INFO(block);
  CHECK(Demanded("EVENT E { MATCH ticks AS t { " + block + " } }").block_of(0).for_all_keys.has_value() ==
        can_list);
}

TEST_CASE("under NEXT, an event that joins nothing later is dropped only if it can extend no run") {
  const std::string steps = R"( ticks AS a { ?x :ticker a.symbol ; :sector ?s }
    SEQ ticks AS b { ?y :ticker b.symbol ; :buys ?part } SEQ ticks AS c { ?z :ticker c.symbol ; :sector ?s ; :sells ?part } WITHIN 1m })";
  const Demanded next("EVENT E { MATCH NEXT" + steps);
  CHECK(next.joins_with_another(0));
  CHECK_FALSE(next.joins_with_another(1));
  CHECK(next.joins_with_another(2));
  CHECK(Demanded("EVENT E { MATCH ALL" + steps).joins_with_another(1));
}

TEST_CASE("a step that a match may lack rules out no key") {
  const Demanded optional(
      R"(EVENT E { MATCH ALL ticks AS a { a.company :sector ?s } SEQ ticks AS b { b.company :serves ?s }? SAME ?s WITHIN 1m })");
  CHECK_FALSE(optional.joins_with_another(0));
  CHECK(optional.joins_with_another(1));
}

}  // namespace
}  // namespace semcep::planner
