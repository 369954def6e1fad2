// A statement as it is written. Its SPARQL parts are already algebra; no name has been looked up.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "patterns/program.h"
#include "patterns/syntax/rule_tree.h"
#include "sparql/windowed.h"

namespace semcep::patterns::syntax {

template <typename T>
struct Located {
  T value{};
  model::Span span;
};

using Name = Located<std::string>;
using Variable = Located<Slot>;
// A literal, an IRI or a duration, perhaps through `$name`. It is unbound if that names no PARAM.
using Constant = Located<model::Value>;

// A bare name, or a term. For an IRI, the name is its last part.
struct Entity : Name {
  model::Value term;
};

struct Base {
  Name iri;
};

struct Prefix {
  Name name;
  Name iri;
};

struct Param {
  Name name;
  Constant value;
};

struct Include {
  Constant path;
};

struct Knowledge {
  std::optional<Name> name;
  Constant location;
  std::optional<Constant> refresh;
};

struct Ontology {
  Constant path;
};

struct Attribute {
  Name name;
  model::AttributeType type{};
  std::vector<Constant> from;
  std::optional<Constant> format;
  std::optional<Constant> zone;
  std::optional<sparql::Expression> expression;  // a template is spelled out as one
  std::optional<Constant> over;
  std::vector<Name> by;
};

struct Stream {
  Name name;
  std::vector<Attribute> attributes;
  std::optional<Constant> every;
  std::optional<Name> alias;  // with it comes the mapping
  sparql::Block mapping;
  bool is_rdf = false;
  std::optional<Entity> iri;
  std::optional<Entity> time_property;
};

struct Repetition {
  Constant least;
  std::optional<Constant> most;  // none: as `least`
  bool open = false;
  model::Span span;
};

struct Step {
  Entity source;
  std::optional<Name> alias;
  sparql::Block block;
  std::optional<Repetition> repetition;
  std::vector<Variable> same;
  model::Span span;
};

struct Window {
  Constant length;
  bool counts_events = false;
  model::Span span;
};

// A step, or a group in parentheses.
struct Operand {
  std::optional<Located<PatternNode::Op>> joint;  // the operator before it
  std::optional<Window> link;
  bool negated = false;
  std::optional<Step> step;
  std::vector<Operand> group;
  std::optional<Window> window;
};

struct LogicalEvent {
  Entity name;
  Step step;
};

// One limit on a value, such as `>= 40` or `maxLength 5`.
struct Facet {
  sparql::Function test{};  // a comparison, or kRegex
  bool of_length = false;
  Constant limit;
};

// In OWL's Manchester syntax.
struct ClassExpression {
  enum class Op : std::uint8_t {
    kName,  // a class, an earlier definition, or a datatype with its `facets`
    kAnd,
    kOr,
    kNot,
    kOneOf,  // `values`
    // These restrict the property `name`. The filler, if there is one, is the one operand.
    kSome,
    kOnly,
    kMin,
    kMax,
    kExactly,
    kValue,    // the one of `values`
    kCompare,  // `hasValue >= 40`: the one of `facets`
  };
  Op op = Op::kName;
  Entity name;
  bool inverse = false;
  std::vector<ClassExpression> operands;
  std::vector<Entity> values;
  std::vector<Facet> facets;
  Constant count;
  model::Span keyword;
  model::Span span;
  std::optional<std::size_t> definition;  // the logical event that the binder found the name to be
};

struct Definition {
  Entity name;
  ClassExpression expression;
};

// One `EVENT alias { block }` of IF.
struct Condition {
  Name alias;
  sparql::Block block;
};

struct Column {
  sparql::Expression expression;
  std::optional<Name> name;
};

struct ComplexEvent {
  Entity name;
  std::optional<Policy> policy;
  std::vector<Operand> pattern;
  std::optional<Window> window;
  std::vector<Name> partition;
  std::vector<Condition> conditions;
  std::optional<sparql::Expression> having;
  std::vector<Column> columns;
  std::vector<Variable> for_each;
  bool longest = false;
  bool consume = false;
  std::optional<Constant> suppress;
  std::vector<sparql::Expression> suppress_by;
};

struct Query {
  std::optional<Entity> name;  // none for a bare query
  std::optional<sparql::StreamOperator> reports;
  std::optional<Constant> every;  // C-SPARQL's COMPUTED EVERY
  sparql::WindowedQuery body;
};

struct Delay {
  Constant length;
  Name other;
};

struct RuleBlock {
  model::Span keyword;
  std::optional<Name> name;
  Constant clock;
  std::optional<Constant> takes;
  std::vector<Delay> delays;
  bool restarts = false;
  bool has_feedback = false;
  std::optional<Constant> imported;  // after FROM
  RuleList list;
};

using Statement = std::variant<Base, Prefix, Param, Include, Knowledge, Ontology, Stream, LogicalEvent,
                               Definition, ComplexEvent, Query, RuleBlock>;

}  // namespace semcep::patterns::syntax
