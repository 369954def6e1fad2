// Turns events into facts.
#pragma once

#include <deque>
#include <vector>

#include "patterns/event_graphs.h"
#include "reasoning/rules/search.h"

namespace semcep::reasoning {

class Inlets {
 public:
  // `contexts` are those of the world's program.
  Inlets(World& world, const patterns::Reasoner& statement, const std::vector<std::size_t>& contexts);

  // False if none of its contexts reads that source.
  bool take(const Input& input, const Arrival& arrival, Point point, bool is_same_event);

  void mark(model::LiveTerms& live) const;
  void save(model::StateWriter& out) const;
  void restore(model::StateReader& in);

 private:
  // One predicate, from one stream.
  struct Reader {
    std::size_t stream = 0;
    std::size_t context = 0;
    std::vector<std::size_t> attributes;
    patterns::EventGraphs* graphs = nullptr;
    std::vector<const Inlet*> inlets;
  };
  struct Counter {
    std::int64_t events = 0;
    bool has_counted = false;  // the event at hand
  };

  void add_readers(const patterns::Predicate& predicate, std::size_t context, std::vector<Reader>& readers);
  void count(std::size_t context, Point point);
  void drop_event(RelationId relation, std::int64_t number, Point point);
  void take_triples(const Reader& reader, const Input& input, const Arrival& arrival, Point point);
  void put(const Reader& reader, Point point);

  World& world_;
  std::vector<std::vector<Reader>> readers_;  // by source
  std::deque<patterns::EventGraphs> graphs_;
  std::vector<Counter> counters_;  // by context
  std::vector<model::Value> row_;
};

}  // namespace semcep::reasoning
