// The algebra of SPARQL 1.1, section 18, with variables as slots of a row.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/diagnostic.h"
#include "model/table.h"
#include "model/value.h"
#include "sparql/function.h"

namespace semcep::sparql {

using Slot = std::uint32_t;
inline constexpr Slot kNoSlot = ~Slot{0};

struct Variable {
  enum class Role : std::uint8_t {
    kNamed,      // `?name`
    kHidden,     // a blank node, the middle of a path, or local to a subquery
    kParameter,  // `alias.attribute`: given from outside, and the same in every scope
  };
  std::string name;  // without `?`
  Role role = Role::kNamed;
  model::Span span;  // its first use
};

// The variables of a query or of one statement of a program, indexed by slot.
using Variables = std::vector<Variable>;

// A term or a variable.
struct Node {
  Slot slot = kNoSlot;
  model::Value constant;
  model::Span span;

  [[nodiscard]] bool is_variable() const { return slot != kNoSlot; }
};

struct Path {
  enum class Op : std::uint8_t {
    kLink,
    kInverse,
    kSequence,
    kAlternative,
    kZeroOrMore,
    kOneOrMore,
    kZeroOrOne,
    kNegated,  // one step forwards by any property but the links in `parts`
  };
  Op op = Op::kLink;
  model::Value iri;
  std::vector<Path> parts;
};

// Sequences and inverses at the top of a path are parsed into plain triples (18.2.2.4).
struct TriplePattern {
  Node subject;
  Node predicate;  // unused where there is a path
  Node object;
  std::shared_ptr<const Path> path;
  model::Span span;
};

struct Pattern;
struct Select;

struct Expression {
  enum class Op : std::uint8_t { kConstant, kVariable, kCall, kExists, kAggregate };
  Op op = Op::kConstant;
  // Of a kConstant; the datatype of a cast; GROUP_CONCAT's separator; the base of IRI(); an unknown function.
  model::Value constant;
  Slot slot = kNoSlot;
  Function function{};
  Aggregate aggregate{};
  bool distinct = false;
  std::vector<Expression> arguments;  // none for COUNT(*)
  std::vector<Pattern> pattern;       // the one pattern of a kExists; NOT EXISTS is a kNot of it
  model::Span span;
};

struct Pattern {
  enum class Op : std::uint8_t {
    kBgp,       // `triples`; with none, the pattern that always holds
    kJoin,      // two or more `children`
    kLeftJoin,  // two `children`, under all `expressions`
    kFilter,    // one child, under all `expressions`
    kUnion,     // two or more `children`
    kMinus,     // two `children`
    kExtend,    // one child, with `slots[0]` bound to `expressions[0]`
    kValues,    // `rows`, whose columns are `slots`
    kGraph,     // one child, in the graph `name`
    kService,   // one child, at the source `name`: an IRI, or a string for a KNOWLEDGE name
    kSelect,    // the one element of `select`
  };
  Op op = Op::kBgp;
  std::vector<TriplePattern> triples;
  std::vector<Pattern> children;
  std::vector<Expression> expressions;
  std::vector<Slot> slots;
  model::Table rows;
  Node name;
  bool silent = false;
  std::vector<Select> select;
  model::Span span;
};

// `(expression AS ?slot)`, or a plain `?slot`. A key of GROUP BY may have no slot.
struct Assignment {
  Slot slot = kNoSlot;
  std::optional<Expression> expression;
};

struct OrderKey {
  Expression expression;
  bool descending = false;
};

// A pattern with its solution modifiers. Variables that a subquery does not project have slots of their own.
struct Select {
  Pattern where;
  bool grouped = false;  // by GROUP BY, or by an aggregate anywhere
  std::vector<Assignment> group_by;
  std::vector<Expression> having;
  std::optional<Pattern> values;       // the trailing VALUES clause
  std::vector<Assignment> projection;  // `*` is spelled out
  std::vector<OrderKey> order_by;
  bool distinct = false;
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> limit;
};

struct Query {
  enum class Form : std::uint8_t { kSelect, kAsk, kConstruct, kDescribe };
  Form form = Form::kSelect;
  Variables variables;
  Select select;                         // the other forms project all that is in scope
  std::vector<TriplePattern> construct;  // its blank nodes are constants, renamed for each solution
  std::vector<Node> describe;
  std::vector<model::Value> from;
  std::vector<model::Value> from_named;
};

}  // namespace semcep::sparql
