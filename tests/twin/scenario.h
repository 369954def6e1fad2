// A program with its events and knowledge, as plain data. The twin shares no code with the engine: it reads
// these structures, while the engine reads the text that is printed from them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace semcep::twin {

using Seconds = int;

// A string that starts with `:` is an IRI.
using Value = std::variant<std::monostate, bool, double, std::string>;
inline bool is_bound(const Value& value) { return !std::holds_alternative<std::monostate>(value); }

// The operands of the function EXISTS are one triple.
struct Expression {
  enum class Kind : std::uint8_t { kConstant, kVariable, kAlias, kAttribute, kOperator, kFunction };
  Kind kind = Kind::kConstant;
  std::string name;  // of the variable, alias, operator or function
  std::string attribute;
  Value constant;
  std::vector<Expression> operands;
};

using Fact = std::array<Value, 3>;
using TriplePattern = std::array<Expression, 3>;

struct Block {
  std::vector<TriplePattern> triples;
  std::vector<TriplePattern> alternatives;  // a UNION of single triples
  std::vector<TriplePattern> optional;      // one OPTIONAL group, after the others
  std::vector<Expression> filters;
};

struct Step {
  static constexpr int kUnlimited = 1000;
  std::string source;
  std::string alias;
  Block block;
  bool negated = false;
  bool repeated = false;
  int least = 1;
  int most = 1;
  std::vector<std::string> same;
  bool block_apart = false;  // written after IF
};

struct Pattern {
  enum class Op : std::uint8_t { kStep, kSeq, kAnd, kOr, kSim };
  Op op = Op::kStep;
  std::size_t step = 0;
  std::vector<Pattern> operands;
  std::optional<Seconds> window;
  std::optional<Seconds> link;  // `SEQ WITHIN` before this operand
};

enum class Policy : std::uint8_t { kNext, kAll, kStrict };

struct Column {
  std::string name;
  Expression expression;
};

struct ComplexEvent {
  std::string name;
  std::vector<Step> steps;  // in written order
  Pattern pattern;
  Policy policy = Policy::kNext;
  int window = 0;
  bool counts_events = false;
  std::vector<std::string> partition;
  std::optional<Expression> having;
  std::vector<Column> columns;  // none: no SELECT
  std::vector<std::string> for_each;
  bool longest = false;
  bool consume = false;
  std::optional<Seconds> suppress;
  std::vector<Expression> suppress_by;
};

struct LogicalEvent {
  std::string name;
  Step step;
};

struct Record {
  Seconds time = 0;
  std::map<std::string, Value> attributes;
};

struct Stream {
  std::string name;
  std::vector<std::string> attributes;  // after `time`
  std::vector<Record> records;          // in time order
  std::optional<Seconds> last_heartbeat;
};

struct Scenario {
  std::vector<Fact> knowledge;
  std::vector<Stream> streams;
  std::vector<LogicalEvent> logical_events;  // each after the one that it narrows
  std::vector<ComplexEvent> complex_events;
  bool close_windows = false;
};

// What a reader sees in a pattern, with no event at hand.
bool contains(const Pattern& pattern, std::size_t step);
// The innermost group that holds both steps. They differ.
const Pattern& group_of(const Pattern& pattern, std::size_t left, std::size_t right);
bool may_be_empty(const Pattern& pattern, const std::vector<Step>& steps);
std::vector<std::string> variables_of(const Block& block);
bool binds(const Block& block, const std::string& variable);
bool is_fresh(const Step& step, const std::string& variable);
// The expression and all that is in it.
std::vector<const Expression*> parts_of(const Expression& expression);

}  // namespace semcep::twin
