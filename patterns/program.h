// A program after its names and types are settled. Everything refers to everything else by index.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/diagnostic.h"
#include "model/result.h"
#include "model/schema.h"
#include "patterns/event_graph.h"
#include "sparql/algebra.h"
#include "sparql/parser.h"

namespace semcep::patterns {

using sparql::Slot;

struct KnowledgeSource {
  std::string name;      // empty for a part of the default graph
  std::string location;  // a URL, or a path as the process would open it
  std::optional<model::Duration> refresh;
};

// `= expression`, `= <template>` (as IRI(CONCAT(...))) or `= AVG(expression) OVER 5m BY ...`.
// In `expression`, slot i is attribute i of the stream. It reads inputs and earlier computed attributes.
struct ComputedAttribute {
  struct Moving {
    sparql::Aggregate aggregate{};  // kCount, kSum, kAvg, kMin, kMax, kFirst or kLast
    model::Duration window = 0;
    std::vector<std::size_t> by;
  };
  std::size_t attribute = 0;
  sparql::Expression expression;
  std::optional<Moving> moving;
};

// A stream of the input, or the rows of a Producer that another statement reads. The attributes of the latter
// are `time`, `start`, then its kSingle columns; if its rows are graphs, they are those of an RDF stream.
struct Stream {
  model::Schema schema;
  std::vector<ComputedAttribute> computed;
  std::optional<model::Duration> every;
  std::optional<std::size_t> producer;
  std::optional<GraphMapping> mapping;
  std::optional<GraphInput> rdf;
  // Not empty for the one stream that stands for all streams with graphs, where there are several. It has no
  // events of its own, and its attributes are those that they share.
  struct Member {
    std::size_t stream = 0;
    std::vector<std::size_t> attributes;  // for each shared one
  };
  std::vector<Member> members;
  model::Span span;

  [[nodiscard]] bool has_graphs() const { return mapping || rdf || !members.empty(); }
};

struct Source {
  std::size_t stream = 0;
  std::optional<std::size_t> logical_event;  // narrows the stream

  friend bool operator==(const Source&, const Source&) = default;
};

// A slot that is filled from the events of a match, rather than from the knowledge.
struct Reference {
  enum class Kind : std::uint8_t {
    kAttribute,    // a.price and LAST(a.price): the step's latest event, or in its own block the one at hand
    kPrevious,     // PREV(a.price), in a's own block
    kHasPrevious,  // true from the second repetition on
    kFirst,
    kSum,
    kAvg,
    kMin,
    kMax,
    kCount,  // COUNT(a), or with an attribute the events that bind it
    kTime,   // NOW() in a block: the time of that step's event
    // These have no origins. They stand in HAVING, SELECT and SUPPRESS alone.
    kMatchTime,  // NOW()
    kVariableMin,
    kVariableMax,
    kVariableCount,
  };
  // Several where the steps of an OR share the alias. A match uses at most one of them.
  struct Origin {
    std::size_t step = 0;
    std::optional<std::size_t> attribute;
  };
  Kind kind = Kind::kAttribute;
  Slot slot = sparql::kNoSlot;  // a kParameter
  std::vector<Origin> origins;
  Slot variable = sparql::kNoSlot;  // what MIN(?v), MAX(?v) or COUNT(?v) reads
};

// No PREV, NOW or aggregate is left in a block or clause: each has become a Reference. Skipping a PREV in the
// first repetition, and its fallback, are spelled out with kHasPrevious.
struct Step {
  static constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();
  std::string alias;
  Source source;
  sparql::Block block;
  bool negated = false;
  std::size_t least = 1;
  std::size_t most = 1;
  bool repeated = false;  // written with +, *, ? or TIMES
  std::vector<Slot> same;
  std::vector<std::size_t> partition;  // the PARTITION BY attributes in this step's stream
  model::Span span;
};

// Its references all have the one origin step 0.
struct LogicalEvent {
  std::string name;
  sparql::Variables variables;
  std::vector<Reference> references;
  Step step;
  // Of `EVENT Name subClassOf ...`: the expression as written, and the earlier definitions that it names.
  std::string definition;
  std::vector<std::size_t> defined_from;
};

struct PatternNode {
  enum class Op : std::uint8_t { kStep, kSeq, kAnd, kOr, kSim };
  Op op = Op::kStep;
  std::size_t step = 0;
  std::vector<PatternNode> operands;
  std::optional<model::Duration> window;  // `( ... WITHIN d)`
  std::optional<model::Duration> link;    // `SEQ WITHIN d` before this operand
};

enum class Policy : std::uint8_t { kNext, kAll, kStrict };

struct Window {
  std::int64_t length = 0;  // nanoseconds, or events
  bool counts_events = false;
};

// How the result column of the same index is made. Its shape says which member applies.
struct Column {
  sparql::Expression expression;    // kSingle; the only variables it reads are those of FOR EACH
  Slot variable = sparql::kNoSlot;  // kArray
  // kObject and kObjects: the steps of the alias, each with its attribute for every field.
  struct Object {
    std::size_t step = 0;
    std::vector<std::optional<std::size_t>> attributes;
  };
  std::vector<Object> objects;
};

struct Suppression {
  model::Duration duration = 0;
  std::vector<sparql::Expression> by;
};

struct ComplexEvent {
  std::string name;
  sparql::Variables variables;  // of all its blocks and clauses
  std::vector<Reference> references;
  std::vector<Step> steps;  // in written order
  PatternNode pattern;
  Policy policy = Policy::kNext;
  std::optional<Window> window;
  std::optional<sparql::Expression> having;  // holds if it does for some remaining solution
  std::vector<Column> columns;
  std::vector<Slot> for_each;
  bool longest = false;
  bool consume = false;
  std::optional<Suppression> suppress;
  model::ResultSchema result;
  model::Span span;  // of its name
};

struct Query;
struct Rules;

// A statement that reasons over windows of its sources.
struct Reasoner {
  std::string name;
  std::vector<Source> sources;
  // One of the two is set.
  std::shared_ptr<const Query> query;
  std::shared_ptr<const Rules> rules;
  model::Span span;
};

// What reports rows under a name. At one moment, rows come in the order of their producers.
struct Producer {
  enum class Kind : std::uint8_t { kComplexEvent, kReasoner };
  Kind kind = Kind::kComplexEvent;
  std::size_t index = 0;  // among those of its kind
  model::ResultSchema result;
  std::optional<std::size_t> stream;  // where another statement reads it
  model::Span span;
};

struct Program {
  model::SourceFiles files;
  sparql::Prologue prologue;
  std::vector<KnowledgeSource> knowledge;
  std::vector<std::string> ontologies;  // paths as the process would open them
  std::vector<Stream> streams;          // the declared ones keep their order
  std::vector<LogicalEvent> logical_events;
  std::vector<ComplexEvent> complex_events;
  std::vector<Reasoner> reasoners;
  std::vector<Producer> producers;  // in written order
};

}  // namespace semcep::patterns
