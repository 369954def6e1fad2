// Unfolds random blocks under random rules and mappings, and compares with forward chaining.
#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "tests/twin/dice.h"
#include "tests/unfolding/oracle.h"

namespace semcep::tests {
namespace {

using Texts = std::vector<std::string>;

class Writer {
 public:
  explicit Writer(std::uint64_t seed) : dice_(seed) {}

  std::string knowledge() {
    return several(3, 14, [&] {
      if (dice_.chance(30)) return fmt::format("{} a {} .", individual(), type());
      return fmt::format("{} {} {} .", individual(), property(), dice_.chance(20) ? number() : individual());
    });
  }

  std::string mapping() {
    return several(1, 5, [&] {
      const std::string subject = pick({"?e", "?e", "?e", "?e", "?e", "?b", "?b", "e.place", ":i"});
      if (dice_.chance(25)) return fmt::format("{} a {} .", subject, dice_.chance(20) ? "e.kind" : type());
      return fmt::format("{} {} {} .", subject, dice_.chance(3) ? "e.kind" : property(),
                         pick({"e.place", "e.place", "e.kind", "e.value", "e.value", "?b", "?e", ":j", "1"}));
    });
  }

  Texts rules() {
    Texts texts(dice_.between(0, 6));
    for (std::string& text : texts) {
      const std::string form = pick({
          "?x a {C} <- ?x a {D}",
          "?x a {C} <- ?x a {D}, {E}",
          "?x a {C} <- ?x {p} ?y",
          "?y a {C} <- ?x {p} ?y",
          "?x a {C} <- ?x {p} ?y . ?y a {D}",
          "?y a {C} <- ?x {p} ?y ; a {D}",
          "?x a {C} <- ?x {p} :i",
          "?x a {C} <- ?x {p} ?y FILTER (?y >= 2)",
          "?x {p} :j <- ?x a {C}",
          "?x {p} ?y <- ?x {q} ?y",
          "?y {p} ?x <- ?x {q} ?y",
          "?x {p} ?z <- ?x {p} ?y . ?y {p} ?z",
          "?x {p} ?z <- ?x {q} ?y . ?y {r} ?z",
      });
      using fmt::arg;
      const std::array names{type(), type(), type(), property(), property(), property()};
      text = fmt::format(fmt::runtime(form), arg("C", names[0]), arg("D", names[1]), arg("E", names[2]),
                         arg("p", names[3]), arg("q", names[4]), arg("r", names[5]));
    }
    return texts;
  }

  std::string block() {
    const std::string role = pick({"", "?x is:role is:event-node . ", "?x is:role is:subject . "});
    return role + group(2);
  }

  Texts outputs() { return dice_.one_of<Texts>({{}, {}, {"y"}, {"z"}, {"y", "z"}, {"y", "w0"}}); }

  Texts event() {
    Texts cells{individual(), pick({":i", ":j", ":A", ":B", ":p"}), number(), "'n'"};
    for (std::string& cell : cells) cell = dice_.between(0, 5) == 0 ? "UNDEF" : cell;
    return cells;
  }

 private:
  std::string pick(const Texts& texts) { return dice_.one_of(texts); }
  std::string individual() { return pick({":i", ":j", ":k", ":l", ":m"}); }
  std::string type() { return pick({":A", ":B", ":C"}); }
  std::string property() { return pick({":p", ":p", ":q", ":r"}); }
  std::string number() { return pick({"1", "2", "3"}); }
  std::string variable() { return pick({"?x", "?y", "?z"}); }

  std::string several(int least, int most, const auto& make) {
    std::string text;
    for (int count = dice_.between(least, most); count > 0; --count) text += make() + " ";
    return text;
  }

  std::string path(int depth) {
    if (depth == 0) return dice_.chance(5) ? "a" : property();
    const std::array parts{path(depth - 1), path(dice_.between(0, depth - 1))};
    return fmt::format(fmt::runtime(pick({"({0})+", "({0})*", "({0})?", "^({0})", "({0}|{1})", "({0}/{1})"})),
                       parts[0], parts[1]);
  }

  std::string triple() {
    const std::string subject = pick({"?x", "?x", "?x", "?x", "?y", "?y", "?z", "e.place", ":i"});
    if (dice_.chance(25)) return fmt::format("{} a {} .", subject, dice_.chance(10) ? "?z" : type());
    const std::string verb = dice_.chance(15)  ? path(dice_.between(1, 2))
                             : dice_.chance(4) ? "?z"
                                               : property();
    return fmt::format("{} {} {} .", subject, verb,
                       pick({"?y", "?y", "?y", "?z", "?z", "?x", ":j", "e.value", "2"}));
  }

  std::string expression(int depth) {
    if (depth > 0 && dice_.chance(40)) return pick({"EXISTS {", "NOT EXISTS {"}) + group(depth - 1) + "}";
    if (depth > 0 && dice_.chance(30)) {
      const std::array parts{expression(depth - 1), expression(depth)};
      return fmt::format(fmt::runtime(pick({"({0} || {1})", "({0} && {1})", "!({0})"})), parts[0], parts[1]);
    }
    const std::array names{variable(), variable()};
    return fmt::format(fmt::runtime(pick({"{0} >= 2", "{0} != {1}", "{0} = {1}", "BOUND({0})", "isBlank({0})",
                                          "!isLiteral({0})", "{0} < e.value", "{0} = e.place", "e.value = 1",
                                          "!sameTerm({0}, {1})", "{0} IN (:i, 2)", "COALESCE({0}, {1})"})),
                       names[0], names[1]);
  }

  std::string operation(int depth) {
    const std::string inner = group(depth - 1);
    switch (dice_.between(0, 9)) {
      case 0:
      case 1: return "OPTIONAL {" + inner + "}";
      case 2: return "MINUS {" + inner + "}";
      case 3: return fmt::format("{{ {} }} UNION {{ {} }}", inner, group(depth - 1));
      case 4:
        return fmt::format("BIND ({} AS ?w{})", pick({"?y", "?x", "e.place", "?y + 1", expression(1)}),
                           binds_++);
      case 5:
        return pick({"VALUES ?y { :i :j 2 }", "VALUES (?y ?z) { (:i UNDEF) (UNDEF 1) }",
                     "VALUES ?y { :i :k 1 3 4 5 6 7 8 9 10 11 12 13 14 15 16 }"});
      case 6:
        return pick({"{ SELECT ?x ?y {" + inner + "} }",
                     "{ SELECT ?y { ?y :r ?z } GROUP BY ?y HAVING (COUNT(*) = 1) }"});
      default: return "FILTER (" + expression(depth) + ")";
    }
  }

  std::string group(int depth) {
    const std::string triples = several(1, 2, [&] { return triple(); });
    if (depth == 0) return triples + (dice_.chance(20) ? "FILTER (" + expression(0) + ")" : "");
    return triples + several(0, depth, [&] { return operation(depth); });
  }

  twin::Dice dice_;
  int binds_ = 0;
};

struct Tally {
  int blocks = 0;
  int unfolded = 0;
  int events = 0;
  int changed = 0;  // events whose graph made a difference
};

void compare(std::uint64_t seed, Tally& tally) {
  Writer writer(seed);
  const std::string mapping = writer.mapping();
  const Texts rules = writer.rules();
  const std::string knowledge = writer.knowledge();
  const std::string block = writer.block();
  const Texts outputs = writer.outputs();
  CAPTURE(seed, mapping, rules, knowledge, block, outputs);

  Setting setting(mapping, rules);
  const patterns::Condition condition = setting.condition(block, outputs);
  const planner::Unfolding unfolding = setting.unfold(condition);
  ++tally.blocks;
  if (!unfolding.obstacle.empty()) return;
  ++tally.unfolded;
  INFO(setting.show(unfolding));
  REQUIRE((outputs.empty() || unfolding.alternatives.size() <= 1));
  MemoryDataset known;
  learn(known, knowledge, setting);

  for (int round = 0; round < 4; ++round) {
    ++tally.events;
    tally.changed += check_on_event(setting, known, condition, unfolding, writer.event()) ? 1 : 0;
  }
}

// SEMCEP_TWIN_SEEDS asks for more.
std::uint64_t seeds() {
  const char* wanted = std::getenv("SEMCEP_TWIN_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  return wanted == nullptr ? 2000 : std::stoull(wanted);
}

TEST_CASE("an unfolding answers as the block does over the event's graph") {
  Tally tally;
  for (std::uint64_t seed = 0; seed < seeds(); ++seed) compare(seed, tally);
  CAPTURE(tally.blocks, tally.unfolded, tally.events, tally.changed);
  CHECK(tally.unfolded > tally.blocks * 7 / 10);
  CHECK(tally.changed > tally.events / 10);
}

}  // namespace
}  // namespace semcep::tests
