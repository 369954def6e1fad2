#include "reasoning/rules/known.h"

#include <fmt/core.h>

#include "kb/entailment/triple_index.h"
#include "kb/knowledge.h"
#include "model/text.h"

namespace semcep::reasoning {
namespace {

using kb::entailment::Triple;
using model::Kind;
using model::Value;

constexpr std::size_t kCacheSize = std::size_t{32} << 20;

Triple triple_at(const Value* terms) { return {terms[0], terms[1], terms[2]}; }

}  // namespace

std::span<const Value> Known::matching(const Value* pattern) {
  const auto [id, is_new] = answers_.add(pattern);
  std::vector<Value>& answer = answers_.at(id);
  if (!is_new) return answer;

  const sparql::Dataset& all = surroundings_.knowledge.dataset();
  const sparql::Dataset* source = name_.empty() ? &all : all.service(surroundings_.terms.string(name_));
  const sparql::TriplePattern any{{0}, {1}, {2}};
  model::Table key(3);
  key.add_row({pattern, 3});
  const model::Table found = source->default_graph().join({&any, 1}, key);
  for (std::size_t row = 0; row < found.size(); ++row) {
    if (changes_.find(found[row].data()) == kNoRow)
      answer.insert(answer.end(), found[row].begin(), found[row].end());
  }
  for (const RowId change : changes_.ids()) {
    if (changes_.at(change) != 0 && kb::entailment::fits(triple_at(changes_[change]), triple_at(pattern)))
      answer.insert(answer.end(), changes_[change], changes_[change] + 3);
  }
  held_ += answer.capacity() * sizeof(Value);
  return answer;
}

// A store would give a blank node a new label.
bool Known::is_writable(const Value* triple) {
  if (triple[0].kind() == Kind::kIri && triple[1].kind() == Kind::kIri &&
      (triple[2].kind() == Kind::kIri || triple[2].is_literal()))
    return true;
  if (std::exchange(has_warned_, true)) return false;
  const auto text_of = [&](Value term) {
    return term.is_bound() ? model::printable(surroundings_.terms.to_ntriples(term)) : "#unbound";
  };
  surroundings_.knowledge.notify(
      fmt::format("warning: triple({}, {}, {}) and its like change nothing: a rule writes two IRIs, and then "
                  "an IRI or a literal",
                  text_of(triple[0]), text_of(triple[1]), text_of(triple[2])));
  return false;
}

bool Known::change(const std::vector<const Value*>& removed, const std::vector<const Value*>& added,
                   const std::vector<const Value*>& updated) {
  RowMap<char> wanted(3);
  for (const Value* triple : updated) {
    const Triple others{triple[0], triple[1]};
    for (auto old = is_writable(triple) ? matching(others.data()) : std::span<const Value>(); !old.empty();
         old = old.subspan(3))
      wanted.add(old.data());
  }
  for (const std::vector<const Value*>* triples : {&removed, &added, &updated}) {
    for (const Value* triple : *triples) {
      if (is_writable(triple)) wanted.at(wanted.add(triple).first) = triples == &removed ? 0 : 1;
    }
  }
  std::vector<RowId> news = wanted.ids();
  std::erase_if(news, [&](RowId id) { return matching(wanted[id]).empty() == (wanted.at(id) == 0); });
  if (news.empty()) return false;
  for (const RowId id : news) changes_.at(changes_.add(wanted[id]).first) = wanted.at(id);
  has_unwritten_changes_ = true;
  forget_answers();
  return true;
}

void Known::commit() {
  if (!has_unwritten_changes_) return;
  model::Table removed(3);
  model::Table added(3);
  for (const RowId id : changes_.ids()) (changes_.at(id) != 0 ? added : removed).add_row({changes_[id], 3});
  has_unwritten_changes_ = !surroundings_.knowledge.change(name_, removed, added);
}

void Known::forget() {
  forget_answers();
  if (!has_unwritten_changes_) changes_ = RowMap<char>(3);
}

void Known::limit_memory() {
  if (answers_.memory() + held_ > std::min(kCacheSize, surroundings_.budget.limit / 16)) forget_answers();
}

void Known::forget_answers() {
  answers_ = RowMap<std::vector<Value>>(3);
  held_ = 0;
}

void Known::mark(model::LiveTerms& live) const {
  answers_.mark(live);
  for (const RowId id : answers_.ids()) live.keep(answers_.at(id));
  changes_.mark(live);
}

}  // namespace semcep::reasoning
