#include "enrichment/graph_test.h"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

#include "enrichment/graphs/answer_cache.h"
#include "enrichment/graphs/mentioned_terms.h"
#include "kb/ontology.h"
#include "sparql/analysis.h"

namespace semcep::enrichment {
namespace {

using model::Value;

// Beyond this, events are so unlike each other that older answers will hardly be of use.
constexpr std::size_t kMostAnswerMemory = std::size_t{32} << 20;

}  // namespace

class GraphTests::Implementation {
 public:
  Implementation(const patterns::Stream& stream, std::vector<GraphQuestion> questions,
                 kb::Knowledge& knowledge, model::TermTable& terms)
      : questions_(std::move(questions)),
        knowledge_(knowledge),
        terms_(terms),
        graphs_(stream, terms),
        mentioned_(knowledge, terms) {
    if (const kb::Ontology* ontology = knowledge.ontology()) take_in(*ontology);
    for (const GraphQuestion& question : questions_) cache_of(*question.lookup);
  }

  void begin_batch(Columns columns, std::size_t rows) {
    columns_.assign(columns.begin(), columns.end());
    rows_ = rows;
    drop_events();
    solutions_.clear();
    if (answer_memory() > kMostAnswerMemory) forget_answers();
  }

  void apply(std::size_t number, Selection& selection) {
    if (selection.empty()) return;
    const GraphQuestion& question = questions_[number];
    AnswerCache& cache = cache_of(*question.lookup);
    if (events_.empty()) read_events();
    inputs_.clear();
    for (const Selected& selected : selection) {
      for (const std::size_t column : question.columns)
        inputs_.emplace_back(columns_[column][selected.row], terms_);
    }
    if (cache.shares_answers()) {
      if (!is_classified_) mentioned_.classify(fillers_);
      is_classified_ = true;
      mentioned_.classify(inputs_);
    }
    const std::size_t width = question.columns.size();
    std::size_t kept = 0;
    for (std::size_t index = 0; index < selection.size(); ++index) {
      Selected selected = selection[index];
      const patterns::EventGraph& event = events_[selected.row];
      const auto& solutions =
          cache.answer(event, fillers_of(event, std::span(inputs_).subspan(index * width, width)));
      if (solutions->empty()) continue;
      if (solutions->width() != 0) selected.solutions = &solutions_.emplace_back(solutions);
      selection[kept++] = selected;
    }
    selection.resize(kept);
  }

  model::SharedTable answer(const sparql::Lookup& lookup, std::span<const Value> key,
                            std::span<const Value> attributes) {
    AnswerCache& cache = cache_of(lookup);
    scratch_.clear();
    const patterns::EventGraph event = graphs_.read(attributes, scratch_);
    for (const Value input : key) scratch_.emplace_back(input, terms_);
    if (cache.shares_answers()) mentioned_.classify(scratch_);
    return cache.answer(event, scratch_);
  }

  [[nodiscard]] std::size_t memory() const { return answer_memory() + mentioned_.memory(); }

  void forget() {
    forget_answers();
    mentioned_.forget();
  }

  void mark(model::LiveTerms& live) {
    drop_events();
    graphs_.mark(live);
    for (const auto& [lookup, cache] : caches_) cache.mark(live);
    for (const model::SharedTable& solutions : solutions_) live.keep(solutions->cells());
  }

 private:
  void take_in(const kb::Ontology& ontology) {
    std::vector<Value> constants;
    for (const sparql::Rule& rule : ontology.rules) {
      sparql::Pattern triples{.triples = rule.body};
      triples.triples.push_back(rule.head);
      add_constants(sparql::make_filter(std::move(triples), rule.filters), constants);
      for (const sparql::Expression& filter : rule.filters) of_rules_.add_filter(filter);
    }
    mentioned_.add_constants(constants);
    mentioned_.add_constants(ontology.triples.cells());
  }

  AnswerCache& cache_of(const sparql::Lookup& lookup) {
    if (const auto known = caches_.find(&lookup); known != caches_.end()) return known->second;
    std::vector<Value> constants;
    add_constants(lookup.pattern, constants);
    mentioned_.add_constants(constants);
    Sensitivity sensitivity = of_rules_;
    sensitivity.add(lookup.pattern);
    return caches_.try_emplace(&lookup, lookup, sensitivity, graphs_, knowledge_, terms_).first->second;
  }

  void read_events() {
    std::vector<Value> attributes(columns_.size());
    for (std::size_t row = 0; row < rows_; ++row) {
      // A column that nothing reads may be left empty.
      std::ranges::transform(columns_, attributes.begin(),
                             [row](auto column) { return column.empty() ? Value() : column[row]; });
      events_.push_back(graphs_.read(attributes, fillers_));
    }
  }

  void drop_events() {
    events_.clear();
    fillers_.clear();
    is_classified_ = false;
  }

  std::span<patterns::Filler> fillers_of(const patterns::EventGraph& event,
                                         std::span<const patterns::Filler> inputs) {
    const auto own = std::span(fillers_).subspan(event.first_filler, event.shape->filler_count);
    if (inputs.empty()) return own;
    scratch_.assign(own.begin(), own.end());
    scratch_.insert(scratch_.end(), inputs.begin(), inputs.end());
    return scratch_;
  }

  [[nodiscard]] std::size_t answer_memory() const {
    std::size_t bytes = graphs_.memory();
    for (const auto& [lookup, cache] : caches_) bytes += cache.memory();
    return bytes;
  }

  void forget_answers() {
    drop_events();
    graphs_.forget();
    for (auto& [lookup, cache] : caches_) cache.forget();
  }

  std::vector<GraphQuestion> questions_;
  kb::Knowledge& knowledge_;
  model::TermTable& terms_;
  patterns::EventGraphs graphs_;
  MentionedTerms mentioned_;
  Sensitivity of_rules_;
  std::unordered_map<const sparql::Lookup*, AnswerCache> caches_;

  // Of the batch. Its events are read when they are first asked about.
  std::vector<std::span<const Value>> columns_;
  std::size_t rows_ = 0;
  std::vector<patterns::EventGraph> events_;
  std::vector<patterns::Filler> fillers_;
  bool is_classified_ = false;
  std::deque<model::SharedTable> solutions_;
  std::vector<patterns::Filler> inputs_;
  std::vector<patterns::Filler> scratch_;
};

GraphTests::GraphTests(const patterns::Stream& stream, std::vector<GraphQuestion> questions,
                       kb::Knowledge& knowledge, model::TermTable& terms)
    : implementation_(std::make_unique<Implementation>(stream, std::move(questions), knowledge, terms)) {}

GraphTests::~GraphTests() = default;

void GraphTests::begin_batch(Columns columns, std::size_t rows) {
  implementation_->begin_batch(columns, rows);
}

void GraphTests::apply(std::size_t question, Selection& selection) {
  implementation_->apply(question, selection);
}

model::SharedTable GraphTests::answer(const sparql::Lookup& lookup, std::span<const Value> key,
                                      std::span<const Value> attributes) {
  return implementation_->answer(lookup, key, attributes);
}

std::size_t GraphTests::memory() const { return implementation_->memory(); }

void GraphTests::forget() { implementation_->forget(); }

void GraphTests::mark(model::LiveTerms& live) { implementation_->mark(live); }

}  // namespace semcep::enrichment
