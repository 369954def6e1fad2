#include "enrichment/graphs/answer_cache.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "enrichment/graphs/event_dataset.h"
#include "sparql/evaluation/rows.h"
#include "sparql/operators.h"

namespace semcep::enrichment {
namespace {

using model::Kind;
using model::Table;
using model::Value;

// How the words of each filler start, in a key. The number of an earlier filler is added to the last.
enum Tag : std::uint8_t { kItself, kNewIri, kNewLiteral, kRepeats };

}  // namespace

std::size_t AnswerCache::KeyHash::operator()(const Key& key) const {
  return std::accumulate(key.begin(), key.end(), std::uint64_t{0}, model::mix);
}

AnswerCache::AnswerCache(const sparql::Lookup& lookup, const Sensitivity& sensitivity,
                         patterns::EventGraphs& graphs, kb::Knowledge& knowledge, model::TermTable& terms)
    : lookup_(lookup), graphs_(graphs), knowledge_(knowledge), terms_(terms), reach_(sensitivity.reach) {
  for (const Probe& probe : sensitivity.probes) {
    probes_.push_back({sparql::CompiledExpression(probe.condition, terms), probe.reads_names});
    probes_names_ = probes_names_ || probe.reads_names;
  }
}

const model::SharedTable& AnswerCache::answer(const patterns::EventGraph& event,
                                              std::span<patterns::Filler> fillers) {
  if (!shares_answers() || !make_key(event, fillers))
    return latest_ = std::make_shared<Table>(evaluate(event, fillers));
  const auto known = answers_.find(key_);
  if (known == answers_.end()) return answers_.emplace(key_, witness(event, fillers)).first->second.solutions;
  if (known->second.holes.empty()) return known->second.solutions;
  return latest_ = std::make_shared<Table>(filled(known->second, event, fillers));
}

bool AnswerCache::is_new(const patterns::Filler& filler, const patterns::Shape& shape,
                         bool may_repeat) const {
  if (filler.is_mentioned || filler.kind() == Kind::kUnbound) return false;
  if (filler.value.is_literal() && reach_ == Sensitivity::Reach::kLiterals) return false;
  return !may_repeat || std::ranges::count(shape.constants, filler.value) == 0;
}

// False for a blank node from outside, which might be any of the event's own, and where there is a
// quoted triple: the knowledge may mention it without its parts, and a solution may hold new terms inside it.
bool AnswerCache::make_key(const patterns::EventGraph& event, std::span<patterns::Filler> fillers) {
  const patterns::Shape& shape = *event.shape;
  if (!shape.quoted.empty()) return false;
  const std::size_t distinct = graphs_.has_distinct_fillers() ? shape.filler_count : 0;
  key_.assign(1, shape.packed.id());
  new_fillers_.clear();
  for (std::size_t index = 0; index < fillers.size(); ++index) {
    patterns::Filler& filler = fillers[index];
    if (filler.kind() == Kind::kBlank || filler.kind() == Kind::kTriple) return false;
    if (index >= distinct && add_repetition(fillers.first(index), filler)) continue;
    if (!is_new(filler, shape, index >= distinct)) {
      const auto [bits, tag] = std::bit_cast<std::array<std::uint64_t, 2>>(filler.interned(terms_));
      for (const std::uint64_t word : {std::uint64_t{kItself}, bits, tag}) key_.push_back(word);
      continue;
    }
    new_fillers_.push_back(index);
    key_.push_back(filler.value.is_literal() ? kNewLiteral : kNewIri);
    if (probes_names_ || filler.value.is_literal()) add_outcomes(filler.interned(terms_));
  }
  for (std::size_t index = 0; probes_names_ && index < shape.blank_count; ++index)
    add_outcomes(graphs_.blank(event, index));
  return true;
}

bool AnswerCache::add_repetition(std::span<patterns::Filler> earlier, patterns::Filler& filler) {
  for (std::size_t index = 0; index < earlier.size(); ++index) {
    if (earlier[index].fingerprint != filler.fingerprint || earlier[index].interned(terms_) != filler.value)
      continue;
    key_.push_back(kRepeats + index);
    return true;
  }
  return false;
}

// Two bits for each probe: an error is not the same as false, once it is negated.
void AnswerCache::add_outcomes(Value term) {
  std::size_t count = 0;
  for (const CompiledProbe& probe : probes_) {
    if (!probe.reads_names && !term.is_literal()) continue;
    if (count++ % 32 == 0) key_.push_back(0);
    const std::optional<bool> outcome =
        sparql::effective_boolean(probe.condition.evaluate({&term, 1}), terms_);
    key_.back() = key_.back() << 2 | (outcome ? 1 + static_cast<unsigned>(*outcome) : 0);
  }
}

Table AnswerCache::evaluate(const patterns::EventGraph& event, std::span<patterns::Filler> fillers) {
  const EventDataset dataset(*event.shape, graphs_.nodes(event, fillers), knowledge_, terms_);
  Table key(lookup_.inputs.size(), 1);
  std::ranges::transform(fillers.last(key.width()), key[0].begin(), &patterns::Filler::value);
  return std::move(sparql::evaluate(lookup_, key, dataset, terms_).front());
}

AnswerCache::Answer AnswerCache::witness(const patterns::EventGraph& event,
                                         std::span<patterns::Filler> fillers) {
  Answer answer{.solutions = std::make_shared<Table>(evaluate(event, fillers))};
  const Table& solutions = *answer.solutions;
  boost::unordered_flat_map<Value, std::size_t, model::ValueHash> new_nodes;
  for (const std::size_t index : new_fillers_) new_nodes.emplace(fillers[index].value, index);
  for (const patterns::Filler& filler : fillers) {
    if (!new_nodes.contains(filler.value)) answer.key_terms.push_back(filler.value);
  }
  for (std::size_t index = 0; !solutions.cells().empty() && index < event.shape->blank_count; ++index)
    new_nodes.emplace(graphs_.blank(event, index), fillers.size() + index);
  for (std::size_t row = 0; row < solutions.size(); ++row) {
    for (std::size_t column = 0; column < solutions.width(); ++column) {
      const auto node = new_nodes.find(solutions[row][column]);
      if (node != new_nodes.end()) answer.holes.push_back({row, column, node->second});
    }
  }
  memory_ += 2 * sizeof(std::pair<Key, Answer>) + key_.size() * sizeof(Key::value_type) + solutions.memory() +
             answer.holes.size() * sizeof(Hole) + answer.key_terms.size() * sizeof(Value);
  return answer;
}

Table AnswerCache::filled(const Answer& answer, const patterns::EventGraph& event,
                          std::span<patterns::Filler> fillers) {
  Table solutions = *answer.solutions;
  for (const auto [row, column, node] : answer.holes) {
    solutions[row][column] =
        node < fillers.size() ? fillers[node].interned(terms_) : graphs_.blank(event, node - fillers.size());
  }
  if (solutions.size() > 1) sparql::sort_rows(solutions, terms_);
  return solutions;
}

void AnswerCache::forget() {
  answers_ = decltype(answers_)();
  memory_ = 0;
}

void AnswerCache::mark(model::LiveTerms& live) const {
  for (const CompiledProbe& probe : probes_) probe.condition.mark(live);
  for (const auto& [key, answer] : answers_) {
    live.keep(answer.key_terms);
    live.keep(answer.solutions->cells());
  }
}

}  // namespace semcep::enrichment
