#include "reasoning/dataflow/reevaluation.h"

#include "kb/entailment/matching.h"
#include "reasoning/dataflow/replacement.h"

namespace semcep::reasoning {
namespace {

using kb::entailment::Triple;
using model::Table;
using model::Value;
using sparql::TriplePattern;

class MemoryGraph final : public sparql::Graph {
 public:
  explicit MemoryGraph(const Bag& triples) {
    for (const RowId id : triples.ids()) index_.add({triples[id][0], triples[id][1], triples[id][2]});
  }

  [[nodiscard]] Table join(std::span<const TriplePattern> triples, const Table& input) const override {
    Table rows = input;
    for (const TriplePattern& triple : triples) {
      Table extended(rows.width());
      for (std::size_t row = 0; row < rows.size(); ++row) {
        index_.match(kb::entailment::filled_in(triple, rows[row]), [&](const Triple& found) {
          kb::entailment::add_match(extended, rows[row], triple, found);
        });
      }
      rows = std::move(extended);
    }
    return rows;
  }

  [[nodiscard]] double estimate(const TriplePattern& triple, bool subject_known,
                                bool object_known) const override {
    const auto count = static_cast<double>(index_.count(kb::entailment::constants_of(triple)));
    return subject_known || object_known ? std::min(count, 1.0) : count;
  }

 private:
  kb::entailment::TripleIndex index_;
};

// The knowledge, and the graphs of windows under their numbers.
class WindowDataset final : public sparql::Dataset {
 public:
  explicit WindowDataset(const Dataset& knowledge) : knowledge_(knowledge) {}

  void add(std::size_t number, const Bag& triples) {
    const MemoryGraph& graph = graphs_.try_emplace(number, triples).first->second;
    if (number == 0) merged_.emplace(std::vector<const sparql::Graph*>{&graph, &knowledge_.default_graph()});
  }

  [[nodiscard]] const sparql::Graph& default_graph() const override { return knowledge_.default_graph(); }
  [[nodiscard]] std::vector<Value> graph_names() const override { return knowledge_.graph_names(); }
  [[nodiscard]] const Dataset* service(Value name) const override { return knowledge_.service(name); }
  [[nodiscard]] const sparql::Graph* named_graph(Value name) const override {
    if (name.kind() != model::Kind::kInteger) return knowledge_.named_graph(name);
    const auto found = graphs_.find(name.as_integer());
    if (found == graphs_.end()) return nullptr;
    if (found->first == 0) return &*merged_;
    return &found->second;
  }

 private:
  const Dataset& knowledge_;
  std::map<std::size_t, MemoryGraph> graphs_;
  std::optional<sparql::UnionGraph> merged_;
};

class Reevaluation final : public Operator {
 public:
  Reevaluation(const Delta& input, const std::map<std::size_t, const Delta*>& graphs, Question question,
               bool reads_time, const StaticSource& source, model::Account& account)
      : Operator(question.output_width(), account),
        question_(std::move(question)),
        reads_time_(reads_time),
        source_(source),
        results_(out.width()) {
    kept_.push_back({&input, Bag(input.width())});
    for (const auto& [number, triples] : graphs) kept_.push_back({triples, Bag(3), number});
  }

  void run(Steps steps) override {
    for (Kept& kept : kept_) kept.taken = 0;
    for (std::uint32_t step = 0; step <= steps.size(); ++step) {
      for (Kept& kept : kept_) take(kept, step);
      if (step < steps.size() && (std::exchange(has_changed_, false) || reads_time_))
        evaluate(step, steps[step]);
    }
  }

  [[nodiscard]] std::size_t memory() const override {
    std::size_t bytes = results_.memory();
    for (const Kept& kept : kept_) bytes += kept.rows.memory();
    return bytes;
  }
  void mark(model::LiveTerms& live) const override {
    results_.mark(live);
    for (const Kept& kept : kept_) kept.rows.mark(live);
  }

 private:
  struct Kept {
    const Delta* changes = nullptr;
    Bag rows;
    std::size_t graph = 0;
    std::size_t taken = 0;
  };

  void take(Kept& kept, std::uint32_t step) {
    for (const Delta& delta = *kept.changes;
         kept.taken < delta.size() && delta.change(kept.taken).step == step; ++kept.taken) {
      kept.rows.change(delta.row(kept.taken), delta.change(kept.taken).weight);
      has_changed_ = true;
    }
  }

  void evaluate(std::uint32_t step, model::Time time) {
    const Bag& rows = kept_.front().rows;
    const std::vector<RowId> ids = rows.ids();
    if (ids.empty()) return results_.replace(step, out);
    Table keys(question_.key_columns.size());
    for (const RowId id : ids) gather(rows[id], question_.key_columns, keys.add_row().data());
    WindowDataset dataset(source_.dataset);
    for (const Kept& kept : std::span(kept_).subspan(1)) dataset.add(kept.graph, kept.rows);

    const Table found = question_.ask(keys, dataset, Value::date_time(time), source_.terms);
    std::vector<Value> result(out.width());
    for (std::size_t row = 0; row < found.size(); ++row) {
      const RowId id = ids[found[row].back().as_integer()];
      std::copy_n(found[row].begin(), found.width() - 1,
                  gather(rows[id], question_.kept_columns, result.data()));
      results_.add(result.data(), rows.at(id));
    }
    results_.replace(step, out);
  }

  Question question_;
  bool reads_time_;
  StaticSource source_;
  std::vector<Kept> kept_;  // the input, then the graphs
  Replacement results_;
  bool has_changed_ = false;
};

}  // namespace

std::unique_ptr<Operator> make_reevaluation(const Delta& input,
                                            const std::map<std::size_t, const Delta*>& graphs,
                                            Question question, bool reads_time, const StaticSource& source,
                                            model::Account& account) {
  return std::make_unique<Reevaluation>(input, graphs, std::move(question), reads_time, source, account);
}

}  // namespace semcep::reasoning
