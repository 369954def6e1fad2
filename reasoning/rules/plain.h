// Rules without windows. What a window knows of earlier points is in relations of its own, which change only
// between evaluations, so one point is an ordinary logic program.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "patterns/rules.h"

namespace semcep::reasoning {

using RelationId = std::size_t;

struct RelationSpec {
  std::string name;  // checkpoints know it by this
  std::size_t arity = 0;
  bool is_derived = false;
  bool is_belief = false;              // a predicate of a context
  bool is_weighted = false;            // its last column is a weight, which counts if the fact holds
  bool is_small = false;               // it has a fact or two
  bool follows_clock = false;          // its facts may mean something else at the next point
  std::optional<RelationId> original;  // of which it is the state before this point's changes
};

struct Goal {
  enum class Kind : std::uint8_t {
    kFact,
    kKnown,  // a triple of the knowledge named `source`
    kLive,   // its one argument is a point of the timeline, at most `length` ago
  };
  Kind kind = Kind::kFact;
  RelationId relation = 0;
  std::vector<sparql::Node> arguments;
  bool negated = false;    // then its variables are bound, but for those of a kKnown that nothing binds
  bool is_bridge = false;  // it reads another context of the cycle
  std::string source;
  std::int64_t length = 0;
};

struct Clause {
  RelationId head = 0;
  std::vector<sparql::Node> arguments;
  std::vector<Goal> goals;
  std::vector<patterns::Test> tests;
  std::size_t width = 0;  // beyond all its slots
  bool is_choice = false;
  bool only_supposes = false;  // it lets its head be possible, and gives it no support
};

// A relation that follows the past of another, as of the point before. With X for the other's arguments:
struct Memory {
  enum class Kind : std::uint8_t {
    kRecent,    // (X): it held at one of the last `length` points
    kUnbroken,  // (X): it held at all of them that the timeline has
    kDated,     // (X, T): it held at the point T of them
    kSince,     // (X, T): it has held from T on
    kBefore,    // (X): it held
    kReached,   // (T): T is at most `length` ago, for the other's last arguments that were in the future
  };
  Kind kind = Kind::kRecent;
  RelationId watched = 0;
  RelationId relation = 0;
  std::int64_t length = 0;
};

// Where the atoms of events go.
struct Inlet {
  enum class Kind : std::uint8_t {
    kPlain,    // (X), for `length` more points
    kDated,    // (X, T), likewise
    kCounted,  // (X, T, number of the event), until `length` more events have come
  };
  const patterns::Predicate* predicate = nullptr;
  std::size_t context = 0;
  Kind kind = Kind::kPlain;
  RelationId relation = 0;
  std::int64_t length = 0;
};

// The last `length` events of a context.
struct CountWindow {
  std::size_t context = 0;
  std::int64_t length = 0;
  RelationId events = 0;  // (T, number)
  RelationId oldest = 0;  // (T): the first point that it spans
};

// Beliefs that come as messages.
struct Import {
  const patterns::Predicate* predicate = nullptr;
  RelationId relation = 0;
  std::int64_t delay = 0;
};

struct StoreChange {
  std::string source;
  patterns::Rule::Effect effect{};
  RelationId relation = 0;
};

struct PlainProgram {
  // These are always there.
  static constexpr RelationId kNow = 0;       // (T)
  static constexpr RelationId kStart = 1;     // (T): the first point
  static constexpr RelationId kFirst = 2;     // at the first point
  static constexpr RelationId kIdle = 3;      // no computation is under way
  static constexpr RelationId kViolated = 4;  // the head of constraints

  std::vector<RelationSpec> relations;
  std::vector<Clause> clauses;
  std::vector<Memory> memories;
  std::vector<Inlet> inlets;
  std::vector<CountWindow> count_windows;
  std::vector<Import> imports;
  std::vector<StoreChange> store_changes;
  std::vector<std::pair<RelationId, RelationId>> stored;  // each with what was stored so far
  bool reads_every_point = false;
};

// Relations that need each other, and the clauses that conclude them.
struct Stratum {
  std::vector<RelationId> relations;
  std::vector<const Clause*> clauses;
  bool is_recursive = false;
  bool is_open = false;  // it has a choice, or negates itself
};

// Each after those that it reads. They borrow from `program`.
std::vector<Stratum> strata_of(const PlainProgram& program);

}  // namespace semcep::reasoning
