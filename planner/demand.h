// What the statements of a program want to know about single events, with all that is equal merged.
//
// A Test is what one step asks of an event: filters on its columns, and perhaps a Block. A Block's answer
// depends only on the attributes that it names, its key. The blocks with one key form a Group, and are
// planned together.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "patterns/conditions.h"
#include "planner/subgraphs.h"
#include "sparql/evaluate.h"
#include "sparql/rule.h"

namespace semcep::planner {

struct Block {
  sparql::Lookup lookup;                       // its inputs are the first slots, in the order of the key
  std::optional<sparql::Lookup> for_all_keys;  // with the key as its first outputs, where that means the same
  std::vector<std::size_t> subgraphs;          // each is a necessary condition
  std::optional<std::size_t> same_as;          // a subgraph that is all of the block
  std::vector<std::size_t> joined;             // the outputs that some user compares across events
  std::size_t triples = 0;
  std::vector<std::size_t> tests;
  std::vector<std::string> users;  // `Statement.alias`, or a logical event
  std::string text;
};

struct Group {
  std::size_t stream = 0;
  std::vector<std::size_t> key;  // columns
  std::vector<Subgraph> subgraphs;
  std::vector<Block> blocks;
};

// A block that is evaluated over each event's own graph, so that no plan or key applies.
struct GraphBlock {
  std::size_t stream = 0;
  sparql::Lookup lookup;
  std::vector<std::size_t> columns;  // for its inputs
};

// How a condition that reads events' graphs is decided on one stream.
struct GraphUse {
  std::string user;
  std::size_t stream = 0;
  std::vector<std::string> alternatives;  // that it unfolds to
  std::string obstacle;                   // if it does not
};

// In its filters, slot i is column i. The column after a stream's attributes is the time of its events.
struct Test {
  struct BlockPlace {
    std::size_t group = 0;
    std::size_t block = 0;
  };
  std::size_t stream = 0;
  std::optional<std::size_t> parent;  // an earlier test, which the event must pass too
  std::vector<sparql::Expression> column_filters;
  // At most one of these three is set.
  std::optional<BlockPlace> block;
  std::optional<std::size_t> graph_block;
  std::vector<std::size_t> alternatives;  // earlier tests, of which the event must pass one
  // These must hold together for one of the block's solutions, whose values follow the columns.
  std::vector<sparql::Expression> solution_filters;
};

struct StatementDemand {
  std::size_t producer = 0;
  std::size_t event = 0;
  patterns::Conditions conditions;
  // By step, a test for each stream of its source.
  std::vector<std::vector<std::size_t>> step_tests;
  std::vector<std::vector<std::size_t>> source_tests;  // passed by all events of the source
};

struct ReasonerDemand {
  std::size_t reasoner = 0;
  std::vector<std::vector<std::size_t>> source_tests;  // by source, a test for each of its streams
};

struct Demand {
  std::vector<std::size_t> producers;  // each after those that it reads
  std::vector<StatementDemand> statements;
  std::vector<ReasonerDemand> reasoners;
  std::vector<Test> tests;
  std::vector<Group> groups;
  std::vector<GraphBlock> graph_blocks;
  std::vector<GraphUse> graph_uses;
};

// `producers` are those to run, in order. `rules` are the ontology's.
Demand demand_of(const patterns::Program& program, const std::vector<std::size_t>& producers,
                 const std::vector<sparql::Rule>& rules, model::TermTable& terms);

}  // namespace semcep::planner
