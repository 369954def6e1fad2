#include "tests/queries/from_scratch.h"

#include <algorithm>

#include <fmt/format.h>

#include "connectors/sink.h"
#include "sparql/evaluate.h"
#include "sparql/evaluation/rows.h"
#include "sparql/parser.h"
#include "tests/support/memory_graph.h"

namespace semcep::query_twin {
namespace {

using model::kSecond;
using model::Value;
using Rows = std::vector<std::vector<Value>>;
using Form = sparql::Query::Form;
using Unit = Window::Unit;

Rows without(Rows rows, const Rows& others) {
  for (const auto& other : others) {
    if (const auto found = std::ranges::find(rows, other); found != rows.end()) rows.erase(found);
  }
  return rows;
}

class Twin {
 public:
  Twin(const Scenario& scenario, const std::string& output) : scenario_(scenario), query_(query_at(0)) {
    model::ResultSchema schema{"Q", {{"answer"}}};
    if (query_.form == Form::kConstruct)
      schema.columns = {
          {"triples", model::ResultColumn::Shape::kObjects, {"subject", "predicate", "object"}}};
    if (query_.form == Form::kSelect) {
      schema.columns.clear();
      for (const auto& column : query_.select.projection)
        schema.columns.push_back({query_.variables[column.slot].name});
    }
    sink_ = connectors::open_sink({schema}, {output}, terms_);
  }

  void run() {
    std::ranges::any_of(scenario_.windows, &Window::step) ? pull() : push();
    sink_->finish();
  }

 private:
  // What a window holds, an item at a time.
  using Items = std::vector<Event>;

  void push() {
    for (std::size_t seen = 1; seen <= scenario_.events.size(); ++seen) {
      const Event& event = scenario_.events[seen - 1];
      const auto is_moved = [&](const Window& window) {
        return window.stream == event.stream &&
               (window.stride == 1 || items_of(window, seen).size() != items_of(window, seen - 1).size());
      };
      if (std::ranges::any_of(scenario_.windows, is_moved)) evaluate(event.second, seen);
    }
  }

  void pull() {
    const auto is_step = [&](int second) {
      return std::ranges::any_of(
          scenario_.windows, [&](const Window& each) { return each.step > 0 && second % each.step == 0; });
    };
    int end = scenario_.events.back().second;
    for (const Window& window : scenario_.windows) {
      const Items items = items_of({window.stream, window.unit}, scenario_.events.size());
      if (!scenario_.close_windows || items.empty()) continue;
      int closed = items.back().second + (window.unit == Unit::kSeconds ? window.length : 0) + 1;
      while (!is_step(closed)) ++closed;
      end = std::max(end, closed);
    }
    for (int second = 0; second <= end; ++second) {
      if (is_step(second))
        evaluate(second, std::ranges::count_if(scenario_.events,
                                               [&](const Event& event) { return event.second < second; }));
    }
  }

  // All that it has ever taken in.
  [[nodiscard]] Items items_of(const Window& window, std::size_t seen) const {
    Items items;
    for (const Event& event : std::span(scenario_.events).first(seen)) {
      if (event.stream != window.stream) continue;
      if (window.unit != Unit::kTriples) {
        items.push_back(event);
        continue;
      }
      for (const Triple& triple : event.triples) items.push_back({event.second, event.stream, {triple}});
    }
    items.resize(items.size() - items.size() % window.stride);
    return items;
  }

  [[nodiscard]] Items contents_of(const Window& window, int second, std::size_t seen) const {
    Items items = items_of(window, seen);
    if (window.unit == Unit::kSeconds) {
      std::erase_if(items, [&](const Event& item) { return item.second < second - window.length; });
    } else if (std::ssize(items) > window.length) {
      items.erase(items.begin(), items.end() - window.length);
    }
    return items;
  }

  void evaluate(int second, std::size_t seen) {
    tests::MemoryDataset dataset;
    add(scenario_.knowledge, dataset.graph());
    std::optional<int> oldest;
    std::optional<int> range;
    for (std::size_t number = 0; number < scenario_.windows.size(); ++number) {
      const Window& window = scenario_.windows[number];
      tests::MemoryGraph& graph =
          window.is_in_default_graph ? dataset.graph() : dataset.graph(term(fmt::format(":w{}", number)));
      for (const Event& item : contents_of(window, second, seen)) {
        add(item.triples, graph);
        oldest = std::min(oldest.value_or(second), item.second);
      }
      if (window.unit == Unit::kSeconds) range = std::max(range.value_or(0), window.length);
    }
    const Rows now = oldest ? answer(dataset, second) : Rows();
    const Rows before = std::exchange(before_, now);
    write(scenario_.reports == 'R'   ? now
          : scenario_.reports == 'I' ? without(now, before)
                                     : without(before, now),
          second, range ? second - *range : oldest.value_or(second));
  }

  Rows answer(const sparql::Dataset& dataset, int second) {
    const bool reads_time = scenario_.plain_query.find("NOW()") != std::string::npos;
    model::Table table = sparql::evaluate(reads_time ? query_at(second) : query_, dataset, terms_).rows;
    if (query_.form == Form::kAsk) return {{Value::boolean(!table.empty())}};
    Rows rows;
    for (std::size_t row = 0; row < table.size(); ++row)
      rows.emplace_back(table[row].begin(), table[row].end());
    if (query_.form == Form::kConstruct)
      std::ranges::sort(
          rows, [&](const auto& left, const auto& right) { return sparql::precedes(left, right, terms_); });
    return rows;
  }

  void write(Rows rows, int second, int start) {
    if (query_.form == Form::kConstruct && !rows.empty()) {
      std::vector<Value> graph{Value::integer(std::ssize(rows))};
      for (const auto& triple : rows) graph.insert(graph.end(), triple.begin(), triple.end());
      rows = {graph};
    }
    for (const auto& row : rows) sink_->write(0, {second * kSecond, start * kSecond, row});
  }

  sparql::Query query_at(int second) {
    std::string text = scenario_.plain_query;
    for (std::size_t at = 0; (at = text.find("NOW()")) != std::string::npos;)
      text.replace(at, 5, terms_.to_ntriples(Value::date_time(second * kSecond)));
    return sparql::parse_query(text, 0, terms_);
  }

  Value term(const std::string& text) {
    if (text.starts_with("_:")) return terms_.blank(text.substr(2));
    if (text.starts_with(':')) return terms_.iri("http://e/" + text.substr(1));
    sparql::Variables none;
    std::size_t offset = 0;
    return sparql::parse_node({text, 0, terms_, {}, none}, offset).constant;
  }

  void add(const std::vector<Triple>& triples, tests::MemoryGraph& graph) {
    for (const auto& [subject, predicate, object] : triples)
      graph.add({term(subject), term(predicate), term(object)});
  }

  const Scenario& scenario_;
  model::TermTable terms_;
  sparql::Query query_;
  std::unique_ptr<connectors::Sink> sink_;
  Rows before_;
};

}  // namespace

void evaluate_from_scratch(const Scenario& scenario, const std::string& output) {
  Twin(scenario, output).run();
}

}  // namespace semcep::query_twin
