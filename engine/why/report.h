// What `semcep why` has found, ready to be printed. docs/why.md says what each figure means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace semcep::engine::why {

// None where it was not measured, or where the measuring was given up.
using Count = std::optional<std::uint64_t>;

// One condition of a funnel.
struct Gate {
  std::string kind;
  std::string text;
  std::string place;
  Count passed;
  Count fell;
  std::vector<std::string> notes;
};

// A triple that made a block hold.
struct Fact {
  std::string triple;
  std::string origin;  // knowledge, event, ontology, path or inferred
  std::string axiom;
  std::vector<Fact> premises;
};

struct StepReport {
  std::string alias;
  std::string source;
  bool negated = false;
  std::vector<Gate> events;  // what an event must meet by itself
  std::vector<Gate> runs;    // what it must meet together with the steps before
  std::vector<Fact> facts;
};

struct MatchReport {
  std::string start;
  std::string time;
  std::vector<std::string> aliases;  // that the traced event has in it
  std::vector<std::string> through;  // the complex events that stand for it there
};

struct StatementReport {
  std::string name;
  std::string place;
  std::uint64_t matches = 0;
  std::vector<StepReport> steps;
  std::vector<Gate> ending;
  std::vector<MatchReport> traced_matches;  // the first few
};

struct ReasonerReport {
  // A source, a step of the outline, or a producer.
  struct Line {
    std::string action;
    std::string text;
    std::vector<std::size_t> inputs;  // earlier steps
    std::uint64_t rows = 0;
    Count without;  // the traced events
    std::vector<std::string> notes;
  };
  struct Traced {
    std::uint64_t brought = 0;
    std::uint64_t prevented = 0;
    std::vector<std::string> rows;  // the first few that are brought about, as JSON
  };

  std::string name;
  std::string place;
  std::string kind;
  std::string manner;
  std::vector<Line> sources;
  std::vector<Line> steps;
  std::vector<Line> outputs;
  std::optional<Traced> traced;
  std::size_t statements_before = 0;
};

struct TracedEvent {
  std::string stream;
  std::string time;
  std::vector<std::pair<std::string, std::string>> attributes;
};

struct Report {
  std::optional<TracedEvent> event;
  std::vector<StatementReport> statements;
  std::vector<ReasonerReport> reasoners;
};

std::string as_text(const Report& report);
std::string as_json(const Report& report);

}  // namespace semcep::engine::why
