#include "kb/entailment/simplify.h"

#include <algorithm>
#include <set>

#include "kb/entailment/triple_index.h"
#include "model/vocabulary.h"
#include "sparql/analysis.h"

namespace semcep::kb::entailment {
namespace {

using model::Value;
using sparql::Rule;
using sparql::Slot;
using sparql::TriplePattern;
using Numbers = std::vector<std::size_t>;

constexpr std::size_t kLongestMergedBody = 16;

bool same(const sparql::Node& one, const sparql::Node& other) {
  return one.slot == other.slot && one.constant == other.constant;
}

bool has(const std::vector<TriplePattern>& body, const TriplePattern& triple) {
  return std::ranges::any_of(body, [&](const TriplePattern& other) {
    return same(triple.subject, other.subject) && same(triple.predicate, other.predicate) &&
           same(triple.object, other.object);
  });
}

// `rule`, with the body of `definition` in place of its triple at `position`.
Rule merged(Rule rule, std::size_t position, Rule definition) {
  std::vector<Slot> slots(definition.width, sparql::kNoSlot);
  slots[definition.head.subject.slot] = rule.body[position].subject.slot;
  const auto rename = [&](Slot& slot) {
    if (slot == sparql::kNoSlot) return;
    if (slots[slot] == sparql::kNoSlot) slots[slot] = static_cast<Slot>(rule.width++);
    slot = slots[slot];
  };
  auto place = rule.body.erase(rule.body.begin() + static_cast<std::ptrdiff_t>(position));
  for (TriplePattern& triple : definition.body) {
    rename(triple.subject.slot);
    rename(triple.object.slot);
    if (!has(rule.body, triple)) place = rule.body.insert(place, triple) + 1;
  }
  for (sparql::Expression& filter : definition.filters) {
    sparql::for_each_slot(filter, rename);
    rule.filters.push_back(std::move(filter));
  }
  return rule;
}

class Simplifier {
 public:
  Simplifier(Ontology& ontology, model::TermTable& terms)
      : terms_(terms), type_(terms.iri(model::iri::kType)) {
    for (std::size_t row = 0; row < ontology.triples.size(); ++row) {
      if (ontology.triples[row][kPredicate] == type_) with_members_.insert(ontology.triples[row][kObject]);
    }
    for (Rule& rule : ontology.rules) add(std::move(rule));
  }

  std::vector<Rule> run() {
    for (bool changed = true; changed;) {
      changed = false;
      for (const Value anonymous : std::vector(anonymous_)) changed |= eliminate(anonymous);
    }
    std::vector<Rule> kept;
    std::set<std::string> seen;
    for (Rule& rule : rules_) {
      if (!rule.body.empty() && (!rule.filters.empty() || seen.insert(text_of(rule)).second))
        kept.push_back(std::move(rule));
    }
    return kept;
  }

 private:
  struct Occurrences {
    Numbers definitions;
    Numbers uses;  // a rule is here as often as it has the class in its body
  };

  // Null unless the triple is about a class that could be eliminated.
  Occurrences* occurrences_of(const TriplePattern& triple) {
    const Value node = triple.object.constant;
    if (triple.predicate.constant != type_ || node.kind() != model::Kind::kBlank ||
        with_members_.contains(node))
      return nullptr;
    if (!occurrences_.contains(node)) anonymous_.push_back(node);
    return &occurrences_[node];
  }

  void add(Rule rule) {
    if (has(rule.body, rule.head)) return;
    if (Occurrences* found = occurrences_of(rule.head)) found->definitions.push_back(rules_.size());
    for (const TriplePattern& triple : rule.body) {
      if (Occurrences* found = occurrences_of(triple)) found->uses.push_back(rules_.size());
    }
    rules_.push_back(std::move(rule));
  }

  [[nodiscard]] Numbers live(Numbers numbers) const {
    std::erase_if(numbers, [&](std::size_t number) { return rules_[number].body.empty(); });
    return numbers;
  }

  [[nodiscard]] bool can_merge(const Numbers& definitions, const Numbers& uses) const {
    if (definitions.empty() || uses.empty()) return true;
    if ((definitions.size() > 1 && uses.size() > 1) || std::ranges::adjacent_find(uses) != uses.end())
      return false;
    return std::ranges::all_of(definitions, [&](std::size_t definition) {
      return std::ranges::all_of(uses, [&](std::size_t use) {
        return use != definition &&
               rules_[use].body.size() + rules_[definition].body.size() <= kLongestMergedBody;
      });
    });
  }

  bool eliminate(Value anonymous) {
    const Numbers definitions = live(occurrences_.at(anonymous).definitions);
    const Numbers uses = live(occurrences_.at(anonymous).uses);
    if ((definitions.empty() && uses.empty()) || !can_merge(definitions, uses)) return false;
    for (const std::size_t use : uses) {
      const std::vector<TriplePattern>& body = rules_[use].body;
      const auto position = std::ranges::find_if(body,
                                                 [&](const TriplePattern& triple) {
                                                   return triple.predicate.constant == type_ &&
                                                          triple.object.constant == anonymous;
                                                 }) -
                            body.begin();
      for (const std::size_t definition : definitions) add(merged(rules_[use], position, rules_[definition]));
      rules_[use].body.clear();
    }
    for (const std::size_t definition : definitions) rules_[definition].body.clear();
    return true;
  }

  [[nodiscard]] std::string text_of(const Rule& rule) const {
    std::string text;
    const auto append = [&](const TriplePattern& triple) {
      for (const sparql::Node& node : {triple.subject, triple.predicate, triple.object})
        text += (node.is_variable() ? std::to_string(node.slot) : terms_.to_ntriples(node.constant)) + ' ';
    };
    append(rule.head);
    std::ranges::for_each(rule.body, append);
    return text;
  }

  const model::TermTable& terms_;
  Value type_;
  ValueSet with_members_;
  std::vector<Rule> rules_;  // one that is dropped has no body
  std::vector<Value> anonymous_;
  ValueMap<Occurrences> occurrences_;
};

}  // namespace

void simplify(Ontology& ontology, model::TermTable& terms) {
  ontology.rules = Simplifier(ontology, terms).run();
}

}  // namespace semcep::kb::entailment
