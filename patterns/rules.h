// RULES blocks after their names are settled and their variables found safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "patterns/program.h"

namespace semcep::patterns {

// As one context knows it.
struct Predicate {
  enum class Origin : std::uint8_t {
    kOwn,
    kEvents,        // of `source`; rules may conclude it too
    kEventTriples,  // of `source`
    kKnowledge,     // of the source named `other`
    kClock,         // now/1
    kContext,       // believed by the context `other`
  };
  std::string name;
  std::size_t arity = 0;
  Origin origin = Origin::kOwn;
  std::string other;
  // For a context outside the cycle, the stream of its changes.
  std::optional<Source> source;
  std::vector<std::size_t> attributes;  // of the source, for each argument
  std::optional<GraphMapping> mapping;  // if the source has no graphs of its own
  bool is_concluded = false;
  bool is_dated = false;   // by a head with `at`
  bool is_stored = false;  // by add, remove or update
  model::Span span;        // its first use

  [[nodiscard]] std::string signature() const { return name + "/" + std::to_string(arity); }
};

struct RuleWindow {
  enum class Op : std::uint8_t { kNone, kSometime, kAlways, kAt };
  Op op = Op::kNone;
  std::int64_t length = 0;  // in points, or events
  bool counts_events = false;
};

// Arithmetic in an atom has been moved to a kAssign.
struct Atom {
  std::size_t predicate = 0;
  std::vector<sparql::Node> arguments;
  std::optional<sparql::Node> time;  // after `at`
};

// A part of a body that is no atom.
struct Test {
  enum class Kind : std::uint8_t {
    kCompare,  // the two operands
    kFilter,
    // These bind `target`, or compare it if it is bound.
    kAssign,
    kBind,   // which leaves it unbound on an error
    kRange,  // from the first operand to the second
  };
  Kind kind = Kind::kFilter;
  std::vector<sparql::Expression> operands;
  sparql::Function comparison{};
  Slot target = sparql::kNoSlot;
};

struct Literal {
  Atom atom;
  RuleWindow window;
  bool negated = false;
};

struct Rule {
  enum class Effect : std::uint8_t { kConclude, kChoose, kAdd, kRemove, kUpdate };
  std::optional<Atom> head;  // none for a constraint
  Effect effect = Effect::kConclude;
  std::optional<sparql::Expression> weight;
  std::vector<Literal> literals;
  std::vector<Test> tests;
  sparql::Variables variables;  // `_` and those that stand for arithmetic are hidden
};

struct RuleContext {
  std::string name;  // may be empty
  std::vector<Predicate> predicates;
  std::vector<Rule> rules;
  std::vector<std::pair<std::string, double>> weights;  // the names to be learnt

  // In points.
  std::int64_t takes = 0;
  std::vector<std::pair<std::string, std::int64_t>> delays;
  bool restarts = false;
  bool has_feedback = false;

  [[nodiscard]] std::int64_t delay_from(const std::string& other) const;
  [[nodiscard]] std::optional<std::size_t> find(const std::string& predicate, std::size_t arity) const;
  [[nodiscard]] bool changes_knowledge() const;
};

// One block, or contexts that read each other in a cycle.
struct Rules {
  // What a producer reports. One that is not shown serves other contexts, or only makes the block run.
  struct Output {
    std::size_t context = 0;
    std::optional<std::size_t> predicate;
    bool is_shown = false;
  };
  model::Duration clock = 0;
  std::vector<RuleContext> contexts;
  std::vector<Output> outputs;  // by producer
};

// False for a producer that no user can name.
bool is_shown(const Program& program, std::size_t producer);
// The producers of rules that change the knowledge, which run whatever is emitted.
std::vector<std::size_t> writers_of(const Program& program);
// The names to be learnt, with their present values.
std::vector<std::pair<std::string, double>> weights_of(const Program& program);

}  // namespace semcep::patterns
