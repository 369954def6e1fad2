// The store against sets of triples and nested loops, on seeded random data.
#include <map>
#include <random>
#include <set>

#include <catch2/catch.hpp>

#include "kb/knowledge.h"
#include "kb/store/load.h"
#include "kb/store/sorter.h"
#include "kb/store/summary.h"
#include "tests/kb/contents.h"
#include "tests/support/files.h"

namespace semcep::kb {
namespace {

using model::Table;
using model::Value;
using sparql::TriplePattern;

// Terms by their number in the World.
using Fact = std::array<int, 3>;
using Facts = std::set<Fact>;

class World {
 public:
  static constexpr int kUnnamed = -1;

  // The first `size` terms are IRIs, the next as many are literals, and the last is in no triple.
  World(unsigned seed, int size) : random_(seed), size_(size) {
    for (int number = 0; number < size; ++number) values.push_back(terms.iri("x:" + std::to_string(number)));
    for (int number = 0; number < size; ++number) values.push_back(literal(number));
    values.push_back(terms.iri("x:absent"));
  }

  int below(int limit) { return static_cast<int>(random_() % limit); }

  // As N-Quads.
  std::string add_facts(int count, bool with_graphs) {
    std::string text;
    while (count-- > 0) {
      const Fact fact{below(size_), below(4), below(2 * size_)};
      const int graph = with_graphs && below(50) == 0 ? below(3) : kUnnamed;
      all.insert(fact);
      graphs[graph].insert(fact);
      for (const int term : fact) text += terms.to_ntriples(values[term]) + " ";
      text += (graph == kUnnamed ? "" : terms.to_ntriples(values[graph])) + " .\n";
    }
    return text;
  }

  TriplePattern any_pattern() {
    return {any_node(size_), below(4) == 0 ? any_node(4) : constant(4), any_node(2 * size_)};
  }

  Table any_input() {
    Table input(kWidth, below(6));
    for (std::size_t row = 0; row < input.size(); ++row) {
      for (Value& cell : input[row]) cell = below(2) == 0 ? Value() : constant(size_).constant;
    }
    return input;
  }

  model::TermTable terms;
  std::vector<Value> values;
  Facts all;
  std::map<int, Facts> graphs;

 private:
  static constexpr int kWidth = 4;

  Value literal(int number) {
    const std::string text = std::to_string(number / 7);
    switch (number % 7) {
      case 0: return terms.string(text);
      case 1: return terms.tagged(text, "en");
      case 2: return Value::integer(number / 7);
      case 3: return terms.literal("0" + text, "http://www.w3.org/2001/XMLSchema#integer");
      case 4: return terms.literal(text, "x:type");
      case 5: return terms.tagged(text + std::string(1, '\0') + "é", "de");
      default: return terms.string(std::string(number < 20 ? 5000 : 600, 'x') + text);
    }
  }
  sparql::Node constant(int limit) {
    return {.constant = below(30) == 0 ? values.back() : values[below(limit)]};
  }
  sparql::Node any_node(int limit) {
    return below(4) == 0 ? constant(limit)
                         : sparql::Node{.slot = static_cast<sparql::Slot>(below(kWidth - 1))};
  }

  std::mt19937 random_;
  int size_;
};

bool unify(const sparql::Node& node, Value term, std::span<Value> row) {
  if (!node.is_variable()) return node.constant == term;
  if (!row[node.slot].is_bound()) row[node.slot] = term;
  return row[node.slot] == term;
}

Table slow_join(const World& world, const Facts& facts, std::span<const TriplePattern> patterns, Table rows) {
  for (const TriplePattern& pattern : patterns) {
    Table extended(rows.width());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (const auto& [subject, predicate, object] : facts) {
        const std::span<Value> attempt = extended.add_row(rows[row]);
        const bool fits = unify(pattern.subject, world.values[subject], attempt) &&
                          unify(pattern.predicate, world.values[predicate], attempt) &&
                          unify(pattern.object, world.values[object], attempt);
        if (!fits) extended.truncate(extended.size() - 1);
      }
    }
    rows = std::move(extended);
  }
  return rows;
}

Counts slow_counts(const Facts& facts, std::optional<int> only_predicate) {
  std::uint64_t triples = 0;
  std::set<int> subjects;
  std::set<int> objects;
  for (const auto& [subject, predicate, object] : facts) {
    if (only_predicate.value_or(predicate) != predicate) continue;
    ++triples;
    subjects.insert(subject);
    objects.insert(object);
  }
  return {triples, subjects.size(), objects.size()};
}

// In several loads, and with so little memory that terms are flushed and runs are spilled.
void fill(World& world, const tests::ScratchFolder& scratch, int facts) {
  for (int load = 0; load < 4; ++load) {
    const std::size_t before = world.all.size();
    const std::string file = scratch.write("part.nq", world.add_facts(load == 3 ? 10 : facts / 3, load > 0));
    const LoadResult result =
        load_store(scratch.path("store"), {file}, {.memory = std::size_t{4096} << 4 * world.below(3)});
    CHECK(result.added == world.all.size() - before);
    CHECK(result.triples == world.all.size());
  }
}

Table distinct_in(const Table& rows, std::span<const sparql::Slot> slots) {
  Table distinct(slots.size(), rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t at = 0; at < slots.size(); ++at) distinct[row][at] = rows[row][slots[at]];
  }
  distinct.remove_duplicates();
  return distinct;
}

// Returns the number of solutions.
std::size_t compare_join(World& world, const sparql::Graph& graph, const Facts& facts, int length) {
  std::vector<TriplePattern> patterns(length);
  for (TriplePattern& pattern : patterns) pattern = world.any_pattern();
  const Table input = world.any_input();
  const Table solutions = graph.join(patterns, input);
  const Table expected = slow_join(world, facts, patterns, input);
  REQUIRE(lines_of(solutions, world.terms) == lines_of(expected, world.terms));

  std::vector<sparql::Slot> wanted{static_cast<sparql::Slot>(input.width() - 1)};  // no pattern has it
  for (sparql::Slot slot = 0; slot + 1 < input.width(); ++slot) {
    if (world.below(3) == 0) wanted.push_back(slot);
  }
  REQUIRE(lines_of(distinct_in(graph.join_for(wanted, patterns, input), wanted), world.terms) ==
          lines_of(distinct_in(expected, wanted), world.terms));
  return solutions.size();
}

TEST_CASE("joins agree with nested loops") {
  const unsigned seed = GENERATE(range(0U, 8U));
  CAPTURE(seed);
  World world(seed, 7);
  const tests::ScratchFolder scratch;
  fill(world, scratch, 90);
  const Knowledge knowledge({{.location = scratch.path("store")}}, world.terms);
  std::size_t solutions = 0;
  for (int round = 0; round < 60; ++round) {
    solutions += compare_join(world, knowledge.dataset().default_graph(), world.all, round % 4);
  }
  CHECK(solutions > 100);
}

TEST_CASE("scans, graphs and statistics are exact across many blocks") {
  const unsigned seed = GENERATE(range(0U, 3U));
  CAPTURE(seed);
  World world(seed, 60 << 2 * seed);
  const tests::ScratchFolder scratch;
  fill(world, scratch, 6000);

  const StoreSummary summary = summarize_store(scratch.path("store"));
  CHECK(summary.counts == slow_counts(world.all, std::nullopt));
  CHECK(summary.unnamed_triples == world.graphs[World::kUnnamed].size());
  REQUIRE(summary.predicates.size() == 4);
  for (const auto& [name, counts] : summary.predicates) {
    CHECK(counts == slow_counts(world.all, std::stoi(name.substr(2))));
  }

  const Knowledge knowledge({{.location = scratch.path("store")}}, world.terms);
  const sparql::Dataset& dataset = knowledge.dataset();
  CHECK(dataset.graph_names().size() == 3);
  CHECK(dataset.named_graph(world.values[3]) == nullptr);
  for (int round = 0; round < 24; ++round) {
    compare_join(world, dataset.default_graph(), world.all, 1);
    compare_join(world, *dataset.named_graph(world.values[round % 3]), world.graphs[round % 3], 2);

    TriplePattern pattern = world.any_pattern();
    sparql::Slot slot = 0;
    for (sparql::Node* node : {&pattern.subject, &pattern.predicate, &pattern.object}) {
      if (node->is_variable()) node->slot = slot++;
    }
    CHECK(dataset.default_graph().estimate(pattern, false, false) ==
          slow_join(world, world.all, {&pattern, 1}, Table(3, 1)).size());
  }
  const TriplePattern pattern{{.slot = 0}, {.constant = world.values[0]}, {.slot = 1}};
  const Counts counts = slow_counts(world.all, 0);
  CHECK(dataset.default_graph().estimate(pattern, true, false) ==
        Approx(1.0 * counts.triples / counts.subjects));
  CHECK(dataset.default_graph().estimate(pattern, false, true) ==
        Approx(1.0 * counts.triples / counts.objects));
}

TEST_CASE("the sorter agrees with std::sort") {
  const std::size_t count = GENERATE(0, 1, 128, 129, 10'000);
  const std::size_t memory = GENERATE(4096, 1 << 20);
  const tests::ScratchFolder scratch;
  std::mt19937 random(count);
  const auto any_id = [&] { return static_cast<Id>(random() >> (1 + random() % 31)); };
  std::vector<Record> expected(count);
  Sorter sorter(scratch.path(), memory);
  for (Record& record : expected) sorter.add(record = {any_id() % 3, {any_id(), ~any_id(), any_id()}});
  std::sort(expected.begin(), expected.end());

  std::vector<Record> sorted;
  sorter.drain(
      [&](std::span<const Record> piece) { sorted.insert(sorted.end(), piece.begin(), piece.end()); });
  CHECK(sorted == expected);
  CHECK(std::filesystem::is_empty(scratch.path()));
}

}  // namespace
}  // namespace semcep::kb
