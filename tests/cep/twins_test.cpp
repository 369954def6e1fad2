// The containers of detection against their obvious twins.
#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include <catch2/catch.hpp>

#include "cep/hash_chains.h"
#include "cep/match_list.h"

namespace semcep::cep {
namespace {

TEST_CASE("hash chains hold what a multimap holds") {
  std::mt19937_64 random(3);
  HashChains<int> chains;
  std::multimap<std::uint64_t, int> expected;
  for (int item = 0; item < 20'000; ++item) {
    // Hashes that differ only in their high bits share a slot.
    const std::uint64_t hash = random() % 40 + (random() % 3 << 40);
    const int divisor = 2 + static_cast<int>(random() % 8);
    const auto is_spent = [&](int held) { return held % divisor == 0; };
    if (random() % 500 == 0) {
      std::erase_if(expected, [&](const auto& entry) { return is_spent(entry.second); });
      REQUIRE(chains.sweep(is_spent) == expected.size());
    } else if (random() % 2 == 0) {
      chains.insert(hash, item);
      expected.emplace(hash, item);
    } else {
      std::vector<int> visited;
      chains.visit(hash, [&](int held) { return is_spent(visited.emplace_back(held)); });
      std::vector<int> held;
      for (auto [entry, end] = expected.equal_range(hash); entry != end;)
        entry = is_spent(held.emplace_back(entry->second)) ? expected.erase(entry) : std::next(entry);
      REQUIRE(std::ranges::is_permutation(visited, held));
    }
  }
}

TEST_CASE("matches are sorted by their events, then by their steps") {
  std::mt19937 random(4);
  model::Budget budget;
  model::Account account(budget);
  Pool<Event> event_pool(account);
  Pool<Node> node_pool(account);
  for (int round = 0; round < 200; ++round) {
    // Events that are far apart, and matches of several lengths, cannot be sorted by counting.
    const Sequence gap = round % 5 == 0 ? 100'000 : 1;
    const bool lengths_vary = round % 7 == 0;
    std::vector<Ref<Event>> events(1 + random() % 12);
    for (std::size_t number = 0; number < events.size(); ++number) {
      events[number] = event_pool.take();
      events[number]->sequence = 1 + number * gap;
    }

    using Spelled = std::pair<std::vector<Sequence>, std::vector<std::size_t>>;
    std::vector<Spelled> spelled(1 + random() % 120);
    std::vector<Ref<Node>> nodes;
    MatchList list(true);
    for (auto& [sequences, steps] : spelled) {
      std::vector<const Node*> trail(lengths_vary ? 1 + random() % 3 : 3);
      for (const Node*& node : trail) {
        node =
            nodes.emplace_back(make_node(node_pool, events[random() % events.size()], {random() % 3})).get();
        sequences.push_back(node->event->sequence);
        steps.push_back(node->step);
      }
      list.add(trail);
    }

    MatchList::Numbers order(list.size());
    std::iota(order.begin(), order.end(), 0);
    const MatchList::Numbers all = order;
    list.sort(order);
    CAPTURE(round);
    REQUIRE(std::ranges::is_permutation(order, all));
    REQUIRE(std::ranges::is_sorted(order, {}, [&](std::uint32_t match) { return spelled[match]; }));
  }
}

}  // namespace
}  // namespace semcep::cep
