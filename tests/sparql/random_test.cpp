// The evaluator against its naive twin, on seeded random data and queries.
#include <random>

#include <catch2/catch.hpp>

#include "sparql/evaluation/select.h"
#include "tests/sparql/naive.h"
#include "tests/sparql/world.h"

namespace semcep::tests {
namespace {

using model::Table;

// Expands a grammar in which `@` and a letter is a rule, and `#` a number that is new for each use of a rule.
class Generator {
 public:
  Generator(unsigned seed, bool with_parameters) : random_(seed) {
    if (with_parameters) rules_['n'].insert(rules_['n'].end(), {"e.k", "e.k", "e.l"});
  }

  std::string expand(std::string_view text, int depth) {
    const std::string serial = std::to_string(++serial_);
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] != '@') {
        result += text[at] == '#' ? serial : std::string(1, text[at]);
        continue;
      }
      // A capital rule recurses, except in its first choice.
      const char rule = text[++at];
      const std::vector<std::string_view>& choices = rules_.at(rule);
      const bool recurses = rule <= 'Z';
      result += expand(choices[recurses && depth <= 0 ? 0 : random_() % choices.size()],
                       depth - (recurses ? 1 : 0));
    }
    return result;
  }

 private:
  std::mt19937 random_;
  int serial_ = 0;
  std::map<char, std::vector<std::string_view>> rules_{
      {'i', {":a", ":b", ":c"}},
      {'p', {":p", ":q"}},
      {'o', {"@i", "@i", "@i", "@i", "@i", "1", "1.0", "2", "'s'"}},
      {'c', {"@o", "@o", "@o", ":nowhere"}},
      {'u', {"@c", "@c", "UNDEF"}},
      {'v', {"?x", "?y", "?z", "?x", "?y", "?w"}},
      {'n', {"@v", "@v", "@v", "@v", "@v", "@v", "@v", "@v", "@c"}},
      {'t', {"@v @p @n .", "@n @p @v .", "@v @p @n .", "@n @v @n .", "@n @R @n .", "@n @p* @n ."}},
      {'R', {"@p", "^(@R)", "(@R/@R)", "(@R|@R)", "(@R)*", "(@R)+", "(@R)?", "!@p", "!(@p|^@p)"}},
      {'E',
       {"@n = @n", "@n != @n", "@n < @n", "BOUND(@v)", "!BOUND(@v)", "sameTerm(@n, @n)", "STR(@v) = STR(@n)",
        "(@E && @E)", "(@E || @E)", "!(@E)", "EXISTS { @G }", "NOT EXISTS { @G }", "@n IN (@n, @n)",
        "@n NOT IN (@n, 1)", "IF(@E, @n, @n + 1) = @n", "COALESCE(@n * 2, @v) = @n"}},
      {'a',
       {"COUNT(*)", "COUNT(DISTINCT @v)", "SUM(@v)", "MIN(@v)", "MAX(@n)", "SAMPLE(@v)", "GROUP_CONCAT(@v)"}},
      {'d', {"", "DISTINCT"}},
      {'m', {"", "", "LIMIT 2", "ORDER BY DESC(@v) LIMIT 2", "ORDER BY @v OFFSET 1", "VALUES @v { @c @u }"}},
      {'S',
       {"SELECT @d ?x ?y { @G } @m", "SELECT @d @v { @G } @m", "SELECT ?x (@n AS ?s#) { @G } @m",
        "SELECT ?x (@a AS ?s#) { @G } GROUP BY ?x", "SELECT (@a AS ?s#) { @G }",
        "SELECT ?y { @G } GROUP BY ?y ?z HAVING (COUNT(*) > 1) ORDER BY (@a) LIMIT 2",
        "SELECT (@a AS ?x) { ?y @p ?z } GROUP BY ?y"}},
      {'G',
       {"@t",
        "@t @t",
        "@G { @G }",
        "{ @G } @G",
        "@G OPTIONAL { @G }",
        "@G OPTIONAL { @G FILTER (@E) }",
        "@G MINUS { @G }",
        "{ @G } UNION { @G }",
        "@G FILTER (@E)",
        "@G { @G FILTER (@E) }",
        "@G BIND (@n AS ?b#)",
        "@G { ?y @p ?z BIND (@n AS ?x) }",
        "@G BIND (@E AS ?b#)",
        "@G VALUES (?x ?z) { (@u @u) (@u @u) }",
        "VALUES @v { @c @c @u } @G",
        "@G { @S }",
        "{ @S }",
        "@G GRAPH @v { @G }",
        "GRAPH @i { @G }",
        "@G SERVICE :s { @G }"}},
  };
};

void populate(World& world, Generator& generator) {
  const auto fill = [&](MemoryGraph& graph, int size) {
    for (int i = 0; i < size; ++i) world.add(graph, generator.expand("@i @p @o", 0));
  };
  fill(world.dataset.graph(), 14);
  fill(world.dataset.graph(world.term(":a")), 8);
  fill(world.dataset.graph(world.term(":b")), 3);
  MemoryDataset& service = world.dataset.add_service(world.term(":s"));
  fill(service.graph(), 8);
  // It can name itself, twice over, as deep as the grammar nests.
  fill(service.add_service(world.term(":s")).add_service(world.term(":s")).graph(), 5);
}

Table table_of(const Mappings& mappings, const std::vector<sparql::Slot>& slots) {
  Table table(slots.size(), mappings.size());
  for (std::size_t row = 0; row < table.size(); ++row) {
    for (std::size_t i = 0; i < slots.size(); ++i) table[row][i] = value_in(mappings[row], slots[i]);
  }
  return table;
}

TEST_CASE("random queries have the naive evaluator's answers, in its order") {
  constexpr unsigned kQueries = 2000;
  unsigned answered = 0;
  for (unsigned seed = 0; seed < kQueries; ++seed) {
    World world;
    Generator generator(seed, false);
    populate(world, generator);
    const std::string text = generator.expand("SELECT @d ?x ?y ?z ?w { @G } @m", 3);
    INFO("seed " << seed << ": " << text);
    const sparql::Query query = world.query(text);
    const std::vector<sparql::Slot> slots = sparql::projected_slots(query.select);
    const Table expected = table_of(Naive{world.terms, world.dataset}.solve(query.select), slots);
    REQUIRE(world.answer(text) == world.text(expected));
    answered += expected.empty() ? 0 : 1;
  }
  CHECK(answered > kQueries / 3);
}

TEST_CASE("a random lookup answers each key as if it were written in the pattern") {
  constexpr unsigned kLookups = 1000;
  unsigned told_apart = 0;
  for (unsigned seed = 0; seed < kLookups; ++seed) {
    World world;
    Generator generator(seed, true);
    populate(world, generator);
    const std::string text = generator.expand("{ @G }", 3);
    INFO("seed " << seed << ": " << text);
    const sparql::Lookup lookup = world.lookup(text);
    Table keys(2);
    while (keys.size() < 4)
      keys.add_row(std::array{world.term(generator.expand("@u", 0)), world.term(generator.expand("@u", 0))});

    const std::vector<Table> answers = sparql::evaluate(lookup, keys, world.dataset, world.terms);
    for (std::size_t key = 0; key < keys.size(); ++key) {
      const Naive naive{.terms = world.terms,
                        .dataset = world.dataset,
                        .substituted = {{0, keys[key][0]}, {1, keys[key][1]}}};
      Table expected = table_of(naive.solve(lookup.pattern), lookup.outputs);
      expected.remove_duplicates();
      sparql::sort_rows(expected, world.terms);
      INFO("key " << key << " of " << world.text(keys));
      REQUIRE(world.text(answers[key]) == world.text(expected));
    }
    told_apart += std::ranges::count(answers, answers.front()) < 4 ? 1 : 0;
  }
  CHECK(told_apart > kLookups / 10);
}

TEST_CASE("a union of graphs answers as one graph with all their triples") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    World world;
    Generator generator(seed, false);
    for (int i = 0; i < 12; ++i) {
      const std::string triple = generator.expand("@i @p @o", 0);
      world.add(world.dataset.graph(), triple);
      world.add(world.dataset.graph(world.term(generator.expand("@i", 0))), triple);
    }
    const std::string pattern = generator.expand("{ VALUES ?x { @u @u @u } @t @t }", 2);
    INFO(pattern);
    REQUIRE(world.answer("SELECT * FROM :a FROM :b FROM :c " + pattern) ==
            world.answer("SELECT * " + pattern));
  }
}

}  // namespace
}  // namespace semcep::tests
