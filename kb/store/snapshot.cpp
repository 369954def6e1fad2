#include "kb/store/snapshot.h"

#include <algorithm>
#include <utility>

#include "kb/store/id_graph.h"
#include "kb/store/translator.h"

namespace semcep::kb {
namespace {

// One request to a graph: from values to ids, and back.
class Request {
 public:
  explicit Request(Translator& translator) : translator_(translator) {}

  // Empty if the store lacks one of the constants.
  std::optional<IdPattern> pattern_of(const sparql::TriplePattern& triple) {
    IdPattern pattern;
    const std::array nodes{&triple.subject, &triple.predicate, &triple.object};
    for (std::size_t place = 0; place < 3; ++place) {
      if (nodes[place]->is_variable()) {
        pattern.columns[place] = column_of(nodes[place]->slot);
        continue;
      }
      pattern.constants[place] = translator_.id_of(nodes[place]->constant);
      if (pattern.constants[place] == kNoId) return std::nullopt;
    }
    return pattern;
  }

  // Grouped by the columns that they bind. A row with a term that the store lacks is left out.
  std::map<std::vector<bool>, IdRows> rows_of(const model::Table& input) {
    std::map<std::vector<bool>, IdRows> groups;
    std::vector<bool> bound(slots_.size());
    std::vector<Id> ids(1 + slots_.size());
    for (std::size_t row = 0; row < input.size(); ++row) {
      ids[0] = static_cast<Id>(row);
      bool possible = true;
      for (std::size_t variable = 0; possible && variable < slots_.size(); ++variable) {
        const model::Value value = input[row][slots_[variable]];
        bound[variable] = value.is_bound();
        ids[1 + variable] = value.is_bound() ? translator_.id_of(value) : kNoId;
        possible = !value.is_bound() || ids[1 + variable] != kNoId;
      }
      if (!possible) continue;
      IdRows& group = groups[bound];
      group.width = ids.size();
      group.cells.insert(group.cells.end(), ids.begin(), ids.end());
    }
    return groups;
  }

  // By column.
  [[nodiscard]] std::vector<bool> among(std::span<const sparql::Slot> wanted) const {
    std::vector<bool> flags{true};
    for (const sparql::Slot slot : slots_) flags.push_back(std::ranges::count(wanted, slot) > 0);
    return flags;
  }
  [[nodiscard]] std::vector<bool> all() const { return among(slots_); }

  // Each new term is read once, and in the dictionary's order.
  void add_solutions(const IdRows& rows, const std::vector<bool>& wanted, const model::Table& input,
                     model::Table& out) {
    const std::size_t first = out.size();
    for (std::size_t row = 0; row < rows.size(); ++row) out.add_row(input[rows[row][0]]);
    if (first == out.size()) return;
    std::vector<std::pair<Id, std::size_t>> cells(rows.size());
    for (std::size_t variable = 0; variable < slots_.size(); ++variable) {
      if (!wanted[1 + variable] || out[first][slots_[variable]].is_bound()) continue;
      for (std::size_t row = 0; row < cells.size(); ++row)
        cells[row] = {rows[row][1 + variable], first + row};
      std::ranges::sort(cells, {}, &std::pair<Id, std::size_t>::first);
      Id last = kNoId;
      model::Value value;
      for (const auto& [id, row] : cells) {
        if (std::exchange(last, id) != id) value = translator_.value_of(id);
        out[row][slots_[variable]] = value;
      }
    }
  }

 private:
  std::size_t column_of(sparql::Slot slot) {
    const std::size_t variable = std::ranges::find(slots_, slot) - slots_.begin();
    if (variable == slots_.size()) slots_.push_back(slot);
    return 1 + variable;
  }

  Translator& translator_;
  std::vector<sparql::Slot> slots_;
};

}  // namespace

class Snapshot::Graph final : public sparql::Graph {
 public:
  Graph(const Snapshot& snapshot, Id id) : snapshot_(snapshot), ids_(snapshot.transaction_, id) {}

  [[nodiscard]] model::Table join(std::span<const sparql::TriplePattern> triples,
                                  const model::Table& input) const override {
    return solve(triples, input, std::nullopt);
  }
  [[nodiscard]] model::Table join_for(std::span<const sparql::Slot> wanted,
                                      std::span<const sparql::TriplePattern> triples,
                                      const model::Table& input) const override {
    return solve(triples, input, wanted);
  }

  [[nodiscard]] double estimate(const sparql::TriplePattern& triple, bool subject_known,
                                bool object_known) const override {
    Translator translator = snapshot_.translator();
    const std::optional<IdPattern> pattern = Request(translator).pattern_of(triple);
    return pattern ? ids_.estimate(pattern->constants, {subject_known, false, object_known}) : 0;
  }

 private:
  [[nodiscard]] model::Table solve(std::span<const sparql::TriplePattern> triples, const model::Table& input,
                                   std::optional<std::span<const sparql::Slot>> wanted) const {
    SourceContext& context = snapshot_.context_;
    ++context.requests;
    Translator translator = snapshot_.translator();
    Request request(translator);
    model::Table solutions(input.width());
    std::vector<IdPattern> patterns;
    for (const sparql::TriplePattern& triple : triples) {
      const std::optional<IdPattern> pattern = request.pattern_of(triple);
      if (!pattern) return solutions;
      patterns.push_back(*pattern);
    }
    const std::vector<bool> columns = wanted ? request.among(*wanted) : request.all();
    for (const auto& [bound, rows] : request.rows_of(input)) {
      request.add_solutions(wanted ? ids_.join_for(columns, patterns, rows) : ids_.join(patterns, rows),
                            columns, input, solutions);
    }
    context.rows += solutions.size();
    context.bytes += translator.bytes();
    return solutions;
  }

  const Snapshot& snapshot_;
  IdGraph ids_;
};

Snapshot::Snapshot(std::shared_ptr<const Database> database, SourceContext& context, std::string blank_prefix)
    : database_(std::move(database)),
      reader_(std::in_place, *database_, Transaction::Mode::kRead),
      transaction_(*reader_),
      context_(context),
      blank_prefix_(std::move(blank_prefix)) {}

Snapshot::Snapshot(const Transaction& writer, SourceContext& context, std::string blank_prefix)
    : transaction_(writer), context_(context), blank_prefix_(std::move(blank_prefix)) {}

Snapshot::~Snapshot() = default;

Translator Snapshot::translator() const { return {transaction_, context_.terms, blank_prefix_}; }

const Snapshot::Graph& Snapshot::graph(Id id) const {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Graph>& graph = graphs_[id];
  if (graph == nullptr) graph = std::make_unique<Graph>(*this, id);
  return *graph;
}

const sparql::Graph& Snapshot::default_graph() const { return graph(kUnionGraph); }

std::vector<model::Value> Snapshot::graph_names() const {
  Translator names = translator();
  std::vector<model::Value> values;
  for (const Id id : named_graphs(transaction_)) values.push_back(names.value_of(id));
  return values;
}

const sparql::Graph* Snapshot::named_graph(model::Value name) const {
  const Id id = translator().id_of(name);
  return id != kNoId && first_graph(transaction_, id) == id ? &graph(id) : nullptr;
}

}  // namespace semcep::kb
