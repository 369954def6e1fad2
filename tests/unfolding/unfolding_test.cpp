#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "tests/unfolding/setting.h"

namespace semcep::tests {
namespace {

const std::string kReading = "?e a :Reading ; :takenIn e.place ; :result ?b . ?b :value e.value";
const std::string kEvent = "?e is:role is:event-node . ";

TEST_CASE("a definition becomes filters over columns and plain triples") {
  Setting setting(kReading, {"?x a :Heat <- ?x a :Reading", "?x :at ?y <- ?x :takenIn ?y",
                             "?x a :Office <- ?x a :CornerOffice", "?x a :Office <- ?x :deskOf ?y"});
  CHECK(
      setting.unfolded(
          "?s is:role is:subject ; a :Heat ; :result [ :value ?v ] ; :at [ a :Office ] FILTER (?v >= 40)") ==
      "{ e.place a :Office . } if e.value >= 40");
  CHECK(setting.unfolded(kEvent + "?e :at ?room", {"room"}) ==
        "{ BIND (e.place AS ?room) } if BOUND(e.place)");
  CHECK(setting.unfolded(kEvent + "?e :at ?room . ?room :floor ?n", {"n"}) == "{ e.place :floor ?n . }");
  CHECK(setting.unfolded(kEvent + "?e a :Heat") == "{ }");
  CHECK(setting.unfolded(kEvent + "?e a :Office") == "never");
}

TEST_CASE("a block that the event cannot affect is unchanged") {
  Setting setting(kReading, {"?x :in ?z <- ?x :in ?y . ?y :in ?z"});
  CHECK(setting.unfolded("?c :name e.name ; :in*/:near* ?z OPTIONAL { ?z :size ?n }", {"n"}) ==
        "{ ?c :name e.name . ?c :in* ?1 . ?1 :near* ?z . OPTIONAL { ?z :size ?n . } }");
  CHECK(setting.unfolded("e.place :takenIn ?x") == "{ e.place :takenIn ?x . }");
}

TEST_CASE("a triple may be the knowledge's or the event's") {
  Setting setting(kReading, {"?y a :Place <- ?x :takenIn ?y", "?y a :Place <- ?x :value ?y"});
  CHECK(setting.unfolded("?x :takenIn :lab") == "{ ?1 :takenIn :lab . } OR { } if sameTerm(e.place, :lab)");
  CHECK(setting.unfolded("?x a :Place", {"x"}) ==
        "{ { ?x a :Place . } UNION { BIND (e.place AS ?x) FILTER (BOUND(e.place)) } }");
  CHECK(setting.unfolded("e.place a :Place") == "{ } if BOUND(e.place)");
  CHECK(setting.unfolded("e.value a :Place") == "{ e.value a :Place . }");
}

TEST_CASE("cycles that add nothing unfold") {
  Setting setting("?e a :A ; :in e.place",
                  {"?x a :A <- ?x a :B", "?x a :B <- ?x a :A", "?y :has ?x <- ?x :in ?y",
                   "?y :in ?x <- ?x :has ?y", "?x :in ?z <- ?x :in ?y . ?y :in ?z"});
  CHECK(setting.unfolded(kEvent + "?e a :B") == "{ }");
  CHECK(setting.unfolded(kEvent + ":Europe :has ?e") ==
        "{ } if sameTerm(e.place, :Europe) OR { e.place :in :Europe . }");
}

TEST_CASE("a recursion that does not close is harmless where the block does not need it") {
  Setting setting("?e a :Observation ; :by e.place", {"?y a :Sensor <- ?x a :Observation ; :by ?y",
                                                      "?x a :Observation <- ?y a :Sensor . ?x :by ?y"});
  CHECK(setting.unfolded(kEvent + "?e a :Observation ; :by [ a :Sensor, :Outdoor ]") ==
        "{ e.place a :Outdoor . }");
}

TEST_CASE("long derivations unfold") {
  Setting setting("?e :p e.place", {"?x a :A <- ?x :p ?a . ?a :q ?b . ?b :r ?c . ?c a :B"});
  CHECK(setting.unfolded(kEvent + "?e a :A") == "{ e.place :q ?1 . ?1 :r ?2 . ?2 a :B . }");
}

TEST_CASE("paths unfold") {
  Setting setting(kReading);
  CHECK(setting.unfolded(kEvent + "?e :takenIn/:in* :Europe") == "{ e.place :in* :Europe . }");
  CHECK(setting.unfolded(kEvent + "?e (:takenIn|:in)+ :Europe") ==
        "{ } if sameTerm(e.place, :Europe) OR { e.place (:takenIn|:in)+ :Europe . }");
}

TEST_CASE("attributes may name classes") {
  Setting setting("?e a e.kind", {"?x a :Alarm <- ?x a :Fire", "?x a :Alarm <- ?x a :Flood"});
  CHECK(setting.unfolded(kEvent + "?e a :Alarm") ==
        "{ } if sameTerm(e.kind, :Alarm) || sameTerm(e.kind, :Fire) || sameTerm(e.kind, :Flood)");
  CHECK(setting.unfolded(kEvent + "?e a :Fire, :Flood") == "never");
}

TEST_CASE("measurements stay out of look-ups") {
  Setting setting(kReading);
  const std::string value = kEvent + "?e :result [ :value ?v ] ; :takenIn ?room . ";
  CHECK(setting.unfolded(value + "FILTER (?v > 90 || EXISTS { ?room a :Office })") ==
        "{ } if BOUND(e.place) if e.value > 90 OR { e.place a :Office . } if BOUND(e.value)");
  CHECK(setting.unfolded(value + "?room :limit ?most FILTER (?v > ?most)") ==
        "{ e.place :limit ?1 . } if e.value > ?1");
  CHECK(setting.unfolded(value + "?room :limit ?most FILTER (?v > ?most)", {"most"}) ==
        "{ e.place :limit ?most . FILTER (e.value > ?most) }");
  CHECK(setting.unfolded(
            kEvent +
            "FILTER NOT EXISTS { ?e :result [ :value ?v ] ; :takenIn [ a :Oven ] FILTER (?v > 90) }") ==
        "{ } if !COALESCE(e.value > 90, false) OR { } if NOT EXISTS { e.place a :Oven . }");
}

TEST_CASE("OPTIONAL and MINUS see which attributes are bound") {
  Setting setting(kReading);
  CHECK(setting.unfolded(kEvent + "OPTIONAL { ?e :takenIn ?room }", {"room"}) ==
        "{ { BIND (e.place AS ?room) FILTER (BOUND(e.place)) } UNION { FILTER (!BOUND(e.place)) } }");
  CHECK(setting.unfolded(kEvent + "OPTIONAL { ?e :takenIn ?room }") == "{ }");
  CHECK(setting.unfolded(kEvent + "MINUS { ?e :takenIn ?room }") == "{ } if !BOUND(e.place)");
}

TEST_CASE("what would not be exact is an obstacle") {
  Setting setting("?e :in e.place . e.place a :Hot", {"?x a :Hot <- ?x :near ?y . ?y a :Hot"});
  CHECK(setting.unfolded(":lab a :Hot") ==
        "obstacle: recursion runs through the event's triples, by ?x a :Hot <- ?x :near ?y . ?y a :Hot");
  CHECK(setting.unfolded("?x :in ?y", {"x"}) == "obstacle: ?x may be one of the event's own nodes");
  CHECK(setting.unfolded("?x :near* ?y") ==
        "obstacle: a path that may be empty has no end that a triple binds");
  CHECK(setting.unfolded("{ SELECT (COUNT(*) AS ?n) { ?x :in ?y } }", {"n"}) ==
        "obstacle: a subquery groups, limits or computes over the event's triples");
}

TEST_CASE("a large ontology does not grow the unfolding") {
  std::vector<std::string> rules;
  for (int number = 1; number < 1000; ++number) {
    rules.push_back(fmt::format("?x a :C{} <- ?x a :C{}", number / 4, number));
    rules.push_back(fmt::format("?x a :C{0} <- ?x :p{0} ?y", number));
    rules.push_back(fmt::format("?y a :C{} <- ?x :p{} ?y", number / 2, number));
  }
  Setting setting("?e :p900 e.place ; :about e.kind", rules);
  CHECK(setting.unfolded(kEvent + "?e a :C0 ; :p900 [ a :C1 ] ; :about [ a :C2 ]") ==
        "{ e.kind a :C2 . } if BOUND(e.place)");
}

}  // namespace
}  // namespace semcep::tests
