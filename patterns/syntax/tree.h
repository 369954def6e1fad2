// A statement as it is written. Its SPARQL parts are already algebra; no name has been looked up.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "patterns/program.h"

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
};

struct Repetition {
  Constant least;
  std::optional<Constant> most;  // none: as `least`
  bool open = false;
  model::Span span;
};

struct Step {
  Name source;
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
  Name name;
  Step step;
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
  Name name;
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

using Statement = std::variant<Base, Prefix, Param, Include, Knowledge, Stream, LogicalEvent, ComplexEvent>;

}  // namespace semcep::patterns::syntax
