#include "planner/demand.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "patterns/dependencies.h"
#include "planner/draft.h"
#include "planner/graph_conditions.h"
#include "planner/step_joins.h"
#include "planner/unfolding.h"
#include "sparql/printer.h"

namespace semcep::planner {
namespace {

using sparql::Expression;
using sparql::Pattern;
using sparql::Slot;

// The number of what `identity` stands for in `list`, to which `make` adds it the first time.
template <typename Identity, typename T>
std::size_t number_in(std::map<Identity, std::size_t>& numbers, const Identity& identity,
                      std::vector<T>& list, const auto& make) {
  const auto [known, is_new] = numbers.try_emplace(identity, list.size());
  if (is_new) list.push_back(make());
  return known->second;
}

void add_once(auto& list, const auto& element) {
  if (std::ranges::count(list, element) == 0) list.push_back(element);
}

class Collector {
 public:
  Collector(const patterns::Program& program, const std::vector<sparql::Rule>& rules, model::TermTable& terms)
      : program_(program), rules_(rules), terms_(terms) {}

  void add(std::size_t number) {
    const patterns::Producer& producer = program_.producers[number];
    demand_.producers.push_back(number);
    if (producer.kind == patterns::Producer::Kind::kComplexEvent)
      return add_statement(number, producer.index);
    if (std::ranges::count(demand_.reasoners, producer.index, &ReasonerDemand::reasoner) == 0)
      add_reasoner(producer.index);
  }

  void add_reasoner(std::size_t number) {
    ReasonerDemand reasoner{number};
    for (const patterns::Source& source : program_.reasoners[number].sources) {
      std::vector<std::size_t>& tests = reasoner.source_tests.emplace_back();
      for (const std::size_t stream : streams_of(program_, source.stream))
        tests.push_back(test_of_source({stream, source.logical_event}));
    }
    demand_.reasoners.push_back(std::move(reasoner));
  }

  void add_statement(std::size_t producer, std::size_t number) {
    const patterns::ComplexEvent& event = program_.complex_events[number];
    StatementDemand statement{producer, number, patterns::conditions_of(event, program_)};
    for (std::size_t step = 0; step < event.steps.size(); ++step) {
      const User user{event.name + "." + event.steps[step].alias, statement.conditions.variables,
                      joins_of(program_, event, statement.conditions, step)};
      const patterns::Condition& own = statement.conditions.steps[step].own;
      std::vector<std::size_t>& source_tests = statement.source_tests.emplace_back();
      std::vector<std::size_t>& step_tests = statement.step_tests.emplace_back();
      for (const std::size_t stream : streams_of(program_, own.source.stream)) {
        source_tests.push_back(test_of_source({stream, own.source.logical_event}));
        step_tests.push_back(test_of(on_stream(own, program_, stream), user));
      }
    }
    demand_.statements.push_back(std::move(statement));
  }

  Demand finish() && { return std::move(demand_); }

 private:
  struct User {
    std::string name;
    const sparql::Variables& variables;
    std::vector<StepJoin> joins;
  };
  using InGroup = std::pair<std::size_t, std::string>;

  enum class Reads : std::uint8_t { kKnowledge, kGraph };

  std::size_t test_of_source(const patterns::Source& source) {
    if (!source.logical_event) return add_test({.stream = source.stream});
    const std::pair identity(*source.logical_event, source.stream);
    if (const auto known = logical_tests_.find(identity); known != logical_tests_.end()) return known->second;
    const patterns::LogicalEvent& event = program_.logical_events[*source.logical_event];
    const patterns::Condition condition =
        on_stream(patterns::condition_of(event, program_), program_, source.stream);
    const std::size_t test = test_of(condition, {event.name, event.variables});
    return logical_tests_[identity] = test;
  }

  std::size_t test_of(const patterns::Condition& condition, const User& user) {
    const patterns::Stream& stream = program_.streams[condition.source.stream];
    if (!stream.has_graphs() || !has_triples(condition))
      return plain_test_of(condition, user, Reads::kKnowledge);

    sparql::Variables variables = user.variables;
    const Unfolding unfolding = stream.mapping ? unfold(condition, stream, variables, rules_, terms_)
                                               : Unfolding{.obstacle = "the stream is read as RDF"};
    GraphUse use{.user = user.name, .stream = condition.source.stream, .obstacle = unfolding.obstacle};
    Test any{.stream = condition.source.stream};
    if (!unfolding.obstacle.empty())
      any.alternatives.push_back(plain_test_of(condition, user, Reads::kGraph));
    for (const patterns::Condition& alternative : unfolding.alternatives) {
      any.alternatives.push_back(plain_test_of(alternative, {user.name, variables}, Reads::kKnowledge));
      use.alternatives.push_back(text_of(alternative, variables, program_, terms_));
    }
    demand_.graph_uses.push_back(std::move(use));
    if (any.alternatives.empty())
      any.column_filters.push_back(sparql::make_constant(model::Value::boolean(false)));
    return any.alternatives.size() == 1 ? any.alternatives.front() : add_test(any);
  }

  std::size_t plain_test_of(const patterns::Condition& condition, const User& user, Reads reads) {
    const Draft draft(condition, program_.streams[condition.source.stream].schema);
    Test test{.stream = condition.source.stream,
              .column_filters = draft.column_filters,
              .solution_filters = draft.solution_filters};
    if (condition.source.logical_event) test.parent = test_of_source(condition.source);
    if (reads == Reads::kGraph) {
      test.graph_block = add_graph_block(draft, test.stream);
    } else if (draft.needs_block()) {
      test.block = add_block(draft, test.stream, user);
    } else if (test.parent && test.column_filters.empty()) {
      return *test.parent;
    }
    const std::size_t number = add_test(test);
    if (test.block) add_once(demand_.groups[test.block->group].blocks[test.block->block].tests, number);
    return number;
  }

  std::size_t add_test(const Test& test) {
    const auto place = test.block.value_or(Test::BlockPlace{~0U, ~0U});
    const std::string identity =
        fmt::format("{} {} {} {} {} [{}] {} {}", test.stream, test.parent.value_or(~0U), place.group,
                    place.block, test.graph_block.value_or(~0U), fmt::join(test.alternatives, " "),
                    identity_of(sparql::make_filter({}, test.column_filters)),
                    identity_of(sparql::make_filter({}, test.solution_filters)));
    return number_in(test_numbers_, identity, demand_.tests, [&] { return test; });
  }

  std::size_t add_graph_block(const Draft& draft, std::size_t stream) {
    GraphBlock block{stream, draft.lookup(), {draft.key.begin(), draft.key.end()}};
    const std::string identity =
        fmt::format("{} {} {} | {}", stream, identity_of(block.lookup.pattern),
                    fmt::join(block.lookup.outputs, " "), fmt::join(block.columns, " "));
    return number_in(graph_block_numbers_, identity, demand_.graph_blocks, [&] { return std::move(block); });
  }

  Test::BlockPlace add_block(const Draft& draft, std::size_t stream, const User& user) {
    const std::vector<std::size_t> key(draft.key.begin(), draft.key.end());
    const std::size_t group = number_in(group_numbers_, {stream, key}, demand_.groups, [&] {
      return Group{stream, key};
    });
    const Pattern body = draft.keyed_body();
    const std::vector<Expression> filters = draft.keyed_filters();
    const sparql::PrintStyle style = style_of(draft, demand_.groups[group], user);
    Block block = make_block(draft, body, filters);
    block.text = sparql::to_sparql(sparql::make_filter(body, filters), style);
    for (Subgraph& subgraph : cut_into_subgraphs(body, filters, key.size())) {
      const std::size_t number = add_subgraph(group, std::move(subgraph), style);
      add_once(block.subgraphs, number);
      const bool is_all =
          identity_of(demand_.groups[group].subgraphs[number].pattern()) == identity_of(block.lookup.pattern);
      if (is_all && draft.outputs.empty()) block.same_as = number;
    }
    for (const StepJoin& join : user.joins) {
      if (auto subgraph = joined_subgraph(draft, body, join, user))
        add_once(block.subgraphs, add_subgraph(group, std::move(*subgraph), style));
    }

    const InGroup identity{
        group, fmt::format("{} {} | {}", identity_of(block.lookup.pattern),
                           fmt::join(block.lookup.outputs, " "), fmt::join(block.subgraphs, " "))};
    std::vector<Block>& blocks = demand_.groups[group].blocks;
    const std::size_t number = number_in(block_numbers_, identity, blocks, [&] { return std::move(block); });
    add_once(blocks[number].users, user.name);
    for (const std::size_t output : draft.joined) add_once(blocks[number].joined, output);
    return {group, number};
  }

  static Block make_block(const Draft& draft, const Pattern& body, const std::vector<Expression>& filters) {
    Block block{.lookup = draft.lookup()};
    sparql::Lookup& lookup = block.lookup;
    sparql::walk(lookup.pattern,
                 {.pattern = [&](const Pattern& part) { block.triples += part.triples.size(); }});

    if (can_list_keys(body, filters, draft.key.size())) {
      block.for_all_keys = {.pattern = lookup.pattern,
                            .width = lookup.width,
                            .outputs = lookup.inputs,
                            .grouping_outputs = lookup.inputs.size()};
      std::ranges::copy(lookup.outputs, std::back_inserter(block.for_all_keys->outputs));
    }
    return block;
  }

  // The other step's variables and attributes become new variables, but for the one that joins.
  static std::optional<Subgraph> joined_subgraph(const Draft& draft, const Pattern& body,
                                                 const StepJoin& join, const User& user) {
    std::optional<Subgraph> subgraph = chain_to(draft.moved(join.variable), body, draft.key.size());
    if (!subgraph) return std::nullopt;
    Pattern foreign{.triples = join.triples};
    sparql::for_each_slot(foreign, [&](Slot& slot) {
      slot += draft.columns + (slot == join.variable ? 0 : user.variables.size());
    });
    subgraph->triples.insert(subgraph->triples.end(), foreign.triples.begin(), foreign.triples.end());
    subgraph->foreign_triples = foreign.triples.size();
    return subgraph;
  }

  std::size_t add_subgraph(std::size_t group, Subgraph subgraph, const sparql::PrintStyle& style) {
    const std::size_t key_width = demand_.groups[group].key.size();
    subgraph.text = sparql::to_sparql(subgraph.pattern(), style);
    subgraph.can_list_keys = can_list_keys({.triples = subgraph.triples}, subgraph.filters, key_width);
    Renumbering(key_width).apply(subgraph);
    if (subgraph.foreign_triples > 0) {
      Pattern own{.triples = subgraph.triples};
      own.triples.resize(own.triples.size() - subgraph.foreign_triples);
      if (const auto known = subgraph_numbers_.find({group, identity_of(own)});
          known != subgraph_numbers_.end())
        subgraph.implies = known->second;
    }
    const InGroup identity{group, identity_of(subgraph.pattern())};
    return number_in(subgraph_numbers_, identity, demand_.groups[group].subgraphs,
                     [&] { return std::move(subgraph); });
  }

  [[nodiscard]] sparql::PrintStyle style_of(const Draft& draft, const Group& group, const User& user) const {
    const model::Schema& schema = program_.streams[group.stream].schema;
    const auto name = [&schema, &draft, &user, written = sparql::written_names(user.variables)](Slot slot) {
      if (slot < draft.columns) return column_text(schema, draft.key[slot]);
      const std::size_t own = slot - draft.columns;
      return own < user.variables.size() ? written(own)
                                         : fmt::format("?other{}", own - user.variables.size());
    };
    return {terms_, name, &program_.prologue};
  }

  [[nodiscard]] std::string identity_of(const Pattern& pattern) const {
    return sparql::to_sparql(pattern, {terms_, [](Slot slot) { return fmt::format("?v{}", slot); }});
  }

  const patterns::Program& program_;
  const std::vector<sparql::Rule>& rules_;
  model::TermTable& terms_;
  Demand demand_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> logical_tests_;  // by event and stream
  std::map<std::string, std::size_t> graph_block_numbers_;
  std::map<std::string, std::size_t> test_numbers_;
  std::map<std::pair<std::size_t, std::vector<std::size_t>>, std::size_t> group_numbers_;
  std::map<InGroup, std::size_t> block_numbers_;
  std::map<InGroup, std::size_t> subgraph_numbers_;
};

}  // namespace

Demand demand_of(const patterns::Program& program, const std::vector<std::size_t>& producers,
                 const std::vector<sparql::Rule>& rules, model::TermTable& terms) {
  Collector collector(program, rules, terms);
  for (const std::size_t producer : producers) collector.add(producer);
  return std::move(collector).finish();
}

}  // namespace semcep::planner
