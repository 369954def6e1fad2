#include "engine/manner.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "patterns/event_graphs.h"
#include "patterns/query.h"
#include "patterns/rules.h"

namespace semcep::engine {
namespace {

using Unit = sparql::WindowSize::Unit;

struct OperatorWords {
  const char* name;
  const char* meaning;
};
constexpr std::array<OperatorWords, 3> kOperators{{{"RSTREAM", "all rows of each answer"},
                                                   {"ISTREAM", "the rows that are new"},
                                                   {"DSTREAM", "the rows that are gone"}}};

class TripleCounter {
 public:
  TripleCounter(const patterns::QueryWindow& window, const patterns::Program& program,
                model::TermTable& terms)
      : window_(window), program_(program), terms_(terms) {}

  std::int64_t operator()(const Received& event) {
    if (!graphs_.contains(event.stream)) {
      patterns::Stream stream = program_.streams[event.stream];
      if (window_.mapping) stream.mapping = window_.mapping;
      graphs_.try_emplace(event.stream, stream, terms_);
    }
    patterns::EventGraphs& graphs = graphs_.at(event.stream);
    std::vector<model::Value> attributes = event.attributes;
    attributes.push_back(model::Value::integer(0));  // labels its blank nodes
    std::vector<patterns::Filler> fillers;
    const patterns::EventGraph graph = graphs.read(attributes, fillers);
    model::Table triples(3);
    graphs.list_triples(graph, fillers, triples);
    return static_cast<std::int64_t>(triples.size());
  }

 private:
  const patterns::QueryWindow& window_;
  const patterns::Program& program_;
  model::TermTable& terms_;
  std::map<std::size_t, patterns::EventGraphs> graphs_;  // by stream
};

// Of events with so many `items` each, those of which a count window has some.
std::vector<std::size_t> counted_in(const sparql::WindowSize& size, const std::vector<std::size_t>& events,
                                    const std::vector<std::int64_t>& items) {
  const std::int64_t total = std::reduce(items.begin(), items.end());
  const std::int64_t end = total - total % size.stride;
  std::vector<std::size_t> held;
  std::int64_t first = 0;
  for (std::size_t at = 0; at < events.size(); first += items[at++]) {
    if (std::max(first, end - size.length) < std::min(first + items[at], end)) held.push_back(events[at]);
  }
  return held;
}

Manner manner_of(const patterns::Rules& rules) {
  const std::string cycle = rules.contexts.size() > 1 ? "; these contexts read each other" : "";
  return {"rules",
          "pull",
          {rules.clock},
          "",
          fmt::format("a point every {}, skipped if nothing changes{}", model::format_duration(rules.clock),
                      cycle)};
}

// Stored facts and windows over conclusions may go back to any event, but these are the ones read directly.
std::vector<Holding> holdings_of_rules(const patterns::Reasoner& reasoner, std::span<const Received> events,
                                       model::Time time) {
  std::vector<Holding> holdings;
  for (std::size_t source = 0; source < reasoner.sources.size(); ++source) {
    std::array<std::int64_t, 2> longest{};  // in points, and in events
    for (const patterns::RuleContext& context : reasoner.rules->contexts) {
      for (const patterns::Rule& rule : context.rules) {
        for (const auto& [atom, window, negated] : rule.literals) {
          std::int64_t& length = longest[window.counts_events ? 1 : 0];
          if (context.predicates[atom.predicate].source == reasoner.sources[source])
            length = std::max(length, window.length);
        }
      }
    }
    const model::Duration clock = reasoner.rules->clock;
    const model::Duration range = std::min(longest[0], model::kForever / clock - 1) * clock;
    Holding& holding = holdings.emplace_back(Holding{
        longest[1] > 0 ? fmt::format("[{} #]", longest[1]) : "[" + model::format_duration(range) + "]",
        source});
    for (std::size_t at = 0; at < events.size(); ++at) {
      const bool is_held = events[at].time > model::shifted(time, -range - clock) ||
                           std::cmp_less_equal(events.size() - at, longest[1]);
      if (events[at].source == source && events[at].time <= time && is_held) holding.events.push_back(at);
    }
  }
  return holdings;
}

}  // namespace

Manner manner_of(const patterns::Reasoner& reasoner) {
  if (reasoner.rules) return manner_of(*reasoner.rules);
  const patterns::Query& query = *reasoner.query;
  const OperatorWords& words = kOperators.at(static_cast<std::size_t>(query.reports));
  std::vector<std::string> steps(query.steps.size());
  std::ranges::transform(query.steps, steps.begin(), model::format_duration);
  const std::string when = query.is_pulled() ? fmt::format("pull, every {}", fmt::join(steps, " and every "))
                                             : "push, after each event";
  return {"query", query.is_pulled() ? "pull" : "push", query.steps, words.name,
          fmt::format("{}; {}, {}", when, words.name, words.meaning)};
}

std::vector<Holding> holdings_of(const patterns::Reasoner& reasoner, std::span<const Received> events,
                                 model::Time time, const patterns::Program& program,
                                 model::TermTable& terms) {
  if (reasoner.rules) return holdings_of_rules(reasoner, events, time);
  const patterns::Query& query = *reasoner.query;
  std::vector<Holding> holdings;
  for (const patterns::QueryWindow& window : query.windows) {
    const bool is_timed = window.size.unit == Unit::kTime;
    const model::Time first = is_timed ? model::shifted(time, -window.size.length) : model::kDawn;
    TripleCounter triples_of(window, program, terms);
    std::vector<std::size_t> own;
    std::vector<std::int64_t> items;
    for (std::size_t at = 0; at < events.size(); ++at) {
      const Received& event = events[at];
      if (event.source != window.source || event.time < first || (query.is_pulled() && event.time >= time))
        continue;
      own.push_back(at);
      items.push_back(window.size.unit == Unit::kTriples ? triples_of(event) : 1);
    }
    holdings.push_back({window.text, window.source, is_timed ? own : counted_in(window.size, own, items)});
  }
  return holdings;
}

}  // namespace semcep::engine
