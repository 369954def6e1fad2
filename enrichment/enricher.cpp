#include "enrichment/enricher.h"

#include <deque>
#include <map>
#include <numeric>

#include "enrichment/computed_column.h"
#include "enrichment/graph_test.h"
#include "enrichment/group_enricher.h"
#include "enrichment/test_filters.h"

namespace semcep::enrichment {
namespace {

using model::Value;

// Both are in the order of their rows.
void keep_common(Selection& selection, const Selection& other) {
  auto next = other.begin();
  std::erase_if(selection, [&](const Selected& selected) {
    while (next != other.end() && next->row < selected.row) ++next;
    return next == other.end() || next->row != selected.row;
  });
}

void add_rows(Selection& selection, const Selection& more) {
  const auto old_size = static_cast<std::ptrdiff_t>(selection.size());
  for (const Selected& selected : more) selection.push_back({selected.row});
  std::ranges::inplace_merge(selection, selection.begin() + old_size, {}, &Selected::row);
  selection.erase(std::ranges::unique(selection, {}, &Selected::row).begin(), selection.end());
}

bool reads_column(const planner::Demand& demand, std::size_t stream, std::size_t column) {
  const auto names = [&](const sparql::Expression& filter) {
    return sparql::contains(sparql::mentioned(filter), column);
  };
  return std::ranges::any_of(demand.tests, [&](const planner::Test& test) {
    return test.stream == stream &&
           (std::ranges::any_of(test.column_filters, names) ||
            std::ranges::any_of(test.solution_filters, names) ||
            (test.graph_block &&
             std::ranges::count(demand.graph_blocks[*test.graph_block].columns, column) > 0) ||
            (test.block && std::ranges::count(demand.groups[test.block->group].key, column) > 0));
  });
}

}  // namespace

class Enricher::Implementation {
 public:
  Implementation(const patterns::Program& program, const planner::Demand& demand, Options options,
                 kb::Knowledge& knowledge, model::TermTable& terms)
      : demand_(demand),
        options_(std::move(options)),
        knowledge_(knowledge),
        streams_(program.streams.size()),
        selections_(demand.tests.size()),
        is_needed_(demand.tests.size()),
        version_(knowledge.refresh()) {
    options_.fixed_plans.resize(demand.groups.size());
    options_.expected_events.resize(program.streams.size());
    for (std::size_t stream = 0; stream < streams_.size(); ++stream) {
      const model::Schema& schema = program.streams[stream].schema;
      for (const auto& computed : program.streams[stream].computed)
        streams_[stream].computed.emplace_back(computed, schema, terms);
      streams_[stream].reads_times = reads_column(demand, stream, schema.attributes.size());
      if (program.streams[stream].mapping || program.streams[stream].rdf)
        read_graphs(stream, program.streams[stream], terms);
    }
    for (std::size_t test = 0; test < demand.tests.size(); ++test) {
      filters_.emplace_back(demand.tests[test], terms);
      is_union_.push_back(!demand.tests[test].alternatives.empty());
      streams_[demand.tests[test].stream].tests.push_back(test);
      if (const std::optional<std::size_t> parent = demand.tests[test].parent) is_needed_[*parent] = true;
      for (const std::size_t alternative : demand.tests[test].alternatives) is_needed_[alternative] = true;
    }
    for (std::size_t group = 0; group < demand.groups.size(); ++group) {
      groups_.emplace_back(demand.groups[group], demand.tests, options_.fixed_plans[group], options_,
                           knowledge, terms);
      streams_[demand.groups[group].stream].groups.push_back(group);
    }
  }

  void begin_round() {
    if (const std::uint64_t version = knowledge_.refresh(); version != version_) {
      version_ = version;
      options_.knowledge_is_fixed = false;
      for (GroupEnricher& group : groups_) group.knowledge_changed();
      forget_answers();
      forget_graphs();
    }
    const std::size_t size = options_.use_cache ? options_.cache_size : 0;
    if (memory() <= size) return;
    forget_answers();
    forget_graphs();
    for (GroupEnricher& group : groups_) group.cache().evict();
    // Too little gained would mean evicting again at once.
    if (memory() <= size / 4 * 3) return;
    for (GroupEnricher& group : groups_) group.cache().clear();
  }

  void enrich(std::size_t number, model::EventBatch& batch) {
    if (!is_indexed_) index_tests();
    Stream& stream = streams_[number];
    for (ComputedColumn& column : stream.computed) column.fill(batch);
    times_.resize(stream.reads_times ? batch.size() : 0);
    for (std::size_t row = 0; row < times_.size(); ++row) times_[row] = Value::date_time(batch.times[row]);
    columns_.assign(batch.columns.begin(), batch.columns.end());
    columns_.emplace_back(times_);
    if (stream.needs_numbers) {
      numbers_.resize(batch.size());
      for (Value& each : numbers_) each = Value::integer(stream.events++);
      columns_.emplace_back(numbers_);
    }

    for (const std::size_t test : stream.tests) selections_[test].clear();
    if (batch.size() == 0) return;
    if (stream.has_graph_blocks) stream.graphs->begin_batch(columns_, batch.size());
    for (const std::size_t group : stream.groups) {
      groups_[group].enrich(
          columns_, batch.size(), [&](Selection& events) { keep_wanted(group, events); }, selections_);
    }
    while (all_rows_.size() < batch.size())
      all_rows_.push_back({static_cast<std::uint32_t>(all_rows_.size())});
    stream.roots.distribute(columns_, std::span(all_rows_).first(batch.size()), selections_);
    for (const std::size_t test : stream.tests) {
      if (is_needed_[test] && (!selections_[test].empty() || is_union_[test])) finish(test);
    }
  }

  [[nodiscard]] std::size_t selected(std::size_t test) const { return selections_[test].size(); }

  const Selection& selection(std::size_t test) {
    is_needed_[test] = true;
    is_indexed_ = false;
    return selections_[test];
  }

  model::SharedTable answer(const sparql::Lookup& lookup, std::span<const Value> key,
                            const model::EventView& event) {
    Stream& stream = streams_[event.stream];
    if (!stream.graphs) return answer_from_knowledge(lookup, key);
    std::vector<Value> attributes(event.attributes.begin(), event.attributes.end());
    if (stream.is_mapped) attributes.push_back(Value::integer(event.number));
    return stream.graphs->answer(lookup, key, attributes);
  }

  model::SharedTable answer_from_knowledge(const sparql::Lookup& lookup, std::span<const Value> key) {
    if (answers_memory_ > options_.cache_size) forget_answers();
    KeyCache& answers = answers_.try_emplace(&lookup, key.size()).first->second;
    if (const Verdict* known = answers.find(key)) return known->front().solutions;
    model::Table keys(key.size());
    keys.add_row(key);
    auto solutions =
        std::make_shared<const model::Table>(std::move(knowledge_.ask(lookup, keys).get().front()));
    std::vector<std::size_t> columns(solutions->width());
    std::iota(columns.begin(), columns.end(), 0);
    require_lasting(*solutions, columns, "a block that is asked for each run", knowledge_);
    const std::size_t before = answers.memory();
    answers.add(key, {{0, solutions}});
    answers_memory_ += answers.memory() - before;
    return solutions;
  }

  [[nodiscard]] const GroupHistory& history(std::size_t group) const { return groups_[group].history(); }

  std::vector<MovingAggregate*> moving_aggregates(std::size_t stream) {
    std::vector<MovingAggregate*> all;
    for (ComputedColumn& column : streams_[stream].computed) {
      if (column.moving() != nullptr) all.push_back(column.moving());
    }
    return all;
  }

  void set_events(std::size_t stream, std::int64_t events) { streams_[stream].events = events; }

  void mark(model::LiveTerms& live) {
    for (Stream& stream : streams_) {
      for (ComputedColumn& column : stream.computed) column.mark(live);
      if (stream.graphs) stream.graphs->mark(live);
    }
    for (const GroupEnricher& group : groups_) group.mark(live);
    for (const auto& [lookup, answers] : answers_) answers.mark(live);
  }

 private:
  struct Stream {
    std::deque<ComputedColumn> computed;
    bool reads_times = false;
    std::vector<std::size_t> groups;
    std::vector<std::size_t> tests;  // parents and alternatives first
    TestIndex roots;                 // those that start from all events
    std::unique_ptr<GraphTests> graphs;
    bool is_mapped = false;
    bool has_graph_blocks = false;
    bool needs_numbers = false;
    std::int64_t events = 0;
  };

  void read_graphs(std::size_t number, const patterns::Stream& declared, model::TermTable& terms) {
    std::vector<GraphQuestion> questions;
    question_numbers_.resize(demand_.graph_blocks.size());
    for (std::size_t block = 0; block < demand_.graph_blocks.size(); ++block) {
      if (demand_.graph_blocks[block].stream != number) continue;
      question_numbers_[block] = questions.size();
      questions.push_back({&demand_.graph_blocks[block].lookup, demand_.graph_blocks[block].columns});
    }
    Stream& stream = streams_[number];
    stream.is_mapped = declared.mapping.has_value();
    stream.has_graph_blocks = !questions.empty();
    stream.needs_numbers = stream.is_mapped && stream.has_graph_blocks;
    stream.graphs = std::make_unique<GraphTests>(declared, std::move(questions), knowledge_, terms);
  }

  void index_tests() {
    std::vector<std::vector<std::size_t>> by_stream(streams_.size());
    std::map<std::size_t, std::vector<std::size_t>> by_parent;
    for (std::size_t number = 0; number < demand_.tests.size(); ++number) {
      const planner::Test& test = demand_.tests[number];
      if (is_needed_[number] && !test.block && test.alternatives.empty())
        (test.parent ? by_parent[*test.parent] : by_stream[test.stream]).push_back(number);
    }
    for (std::size_t stream = 0; stream < streams_.size(); ++stream)
      streams_[stream].roots = {demand_.tests, by_stream[stream]};
    for (const auto& [parent, tests] : by_parent) children_[parent] = {demand_.tests, tests};
    is_indexed_ = true;
  }

  bool passes_column_filters(std::size_t test, std::uint32_t row) {
    const std::optional<std::size_t> parent = demand_.tests[test].parent;
    return filters_[test].passes_column_filters(columns_, row) &&
           (!parent || passes_column_filters(*parent, row));
  }

  // Cheap tests first: an event is worth a question only if it passes the column filters of a test of the
  // group.
  void keep_wanted(std::size_t group, Selection& events) {
    std::erase_if(events, [&](const Selected& event) {
      bool is_wanted = false;
      groups_[group].tests().for_each_candidate(columns_, event.row, [&](std::size_t test) {
        is_wanted = is_wanted || passes_column_filters(test, event.row);
      });
      return !is_wanted;
    });
  }

  void finish(std::size_t number) {
    const planner::Test& test = demand_.tests[number];
    Selection& selection = selections_[number];
    if (test.block && test.parent) keep_common(selection, selections_[*test.parent]);
    for (const std::size_t alternative : test.alternatives) add_rows(selection, selections_[alternative]);
    filters_[number].filter_by_columns(columns_, selection);
    if (test.graph_block)
      streams_[test.stream].graphs->apply(question_numbers_[*test.graph_block], selection);
    filters_[number].filter_by_solutions(
        Columns(columns_).first(columns_.size() - (streams_[test.stream].needs_numbers ? 1 : 0)), selection);
    if (const auto children = children_.find(number); children != children_.end()) {
      bare_rows_.clear();
      add_rows(bare_rows_, selection);
      children->second.distribute(columns_, bare_rows_, selections_);
    }
  }

  [[nodiscard]] std::size_t memory() {
    std::size_t bytes = answers_memory_;
    for (GroupEnricher& group : groups_) bytes += group.cache().memory();
    for (const Stream& stream : streams_) bytes += stream.graphs ? stream.graphs->memory() : 0;
    return bytes;
  }

  void forget_graphs() {
    for (Stream& stream : streams_) {
      if (stream.graphs) stream.graphs->forget();
    }
  }

  void forget_answers() {
    answers_.clear();
    answers_memory_ = 0;
  }

  const planner::Demand& demand_;
  Options options_;
  kb::Knowledge& knowledge_;
  std::vector<Stream> streams_;
  std::deque<GroupEnricher> groups_;
  std::vector<TestFilters> filters_;  // by test, as are the next three
  std::vector<Selection> selections_;
  std::vector<bool> is_needed_;
  std::vector<bool> is_union_;
  std::map<std::size_t, TestIndex> children_;  // those without a block, by their parent
  bool is_indexed_ = false;
  std::vector<std::size_t> question_numbers_;  // by graph block, within its stream
  std::map<const sparql::Lookup*, KeyCache> answers_;
  std::size_t answers_memory_ = 0;
  std::uint64_t version_;

  std::vector<std::span<const Value>> columns_;
  std::vector<Value> times_;
  std::vector<Value> numbers_;
  Selection all_rows_;
  Selection bare_rows_;
};

Enricher::Enricher(const patterns::Program& program, const planner::Demand& demand, Options options,
                   kb::Knowledge& knowledge, model::TermTable& terms)
    : implementation_(
          std::make_unique<Implementation>(program, demand, std::move(options), knowledge, terms)) {}
Enricher::~Enricher() = default;

void Enricher::begin_round() { implementation_->begin_round(); }
void Enricher::enrich(std::size_t stream, model::EventBatch& batch) {
  implementation_->enrich(stream, batch);
}
std::size_t Enricher::selected(std::size_t test) const { return implementation_->selected(test); }

const Selection& Enricher::selection(std::size_t test) { return implementation_->selection(test); }

model::SharedTable Enricher::answer(const sparql::Lookup& lookup, std::span<const Value> key,
                                    const model::EventView& event) {
  return implementation_->answer(lookup, key, event);
}

const GroupHistory& Enricher::history(std::size_t group) const { return implementation_->history(group); }
void Enricher::mark(model::LiveTerms& live) { implementation_->mark(live); }

std::vector<MovingAggregate*> Enricher::moving_aggregates(std::size_t stream) {
  return implementation_->moving_aggregates(stream);
}
void Enricher::set_events(std::size_t stream, std::int64_t events) {
  implementation_->set_events(stream, events);
}

}  // namespace semcep::enrichment
