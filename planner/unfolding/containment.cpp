#include "planner/unfolding/containment.h"

#include <algorithm>
#include <span>

#include "planner/unfolding/simplify.h"

namespace semcep::planner::unfolding {
namespace {

// Maps the variables from `first_free` on to terms of the target, which are all taken as constants.
class Embedding {
 public:
  Embedding(const Closed& target, Slot first_free, Context& context)
      : target_(target), first_free_(first_free), context_(context) {}

  bool map(const Node& from, const Node& to) {
    if (!from.is_variable() || from.slot < first_free_) return same(from, to);
    if (const Node* known = find(from.slot)) return same(*known, to);
    images_.emplace_back(from.slot, to);
    return true;
  }

  bool map(const TriplePattern& from, const TriplePattern& to) {
    return from.path == to.path && map(from.predicate, to.predicate) && map(from.object, to.object) &&
           map(from.subject, to.subject);
  }

  // Tries the ways to map the triples too, until `accept` takes one.
  bool extend(std::span<const TriplePattern> triples, const std::function<bool()>& accept) {
    if (triples.empty()) return accept();
    context_.spend(1 + target_.implied.size() / 4);
    const std::size_t before = images_.size();
    return std::ranges::any_of(target_.implied, [&](const TriplePattern& candidate) {
      images_.resize(before);
      return map(triples.front(), candidate) && extend(triples.subspan(1), accept);
    });
  }

  [[nodiscard]] auto image(auto source) const {
    substitute(source,
               [this](Slot slot) { return find(slot) != nullptr ? *find(slot) : Node{.slot = slot}; });
    return source;
  }

  [[nodiscard]] bool ensures(const Expression& filter) const {
    const Conjunction& known = target_.conjunction;
    if (images_.empty() && contains(known.filters, filter, context_)) return true;
    return std::ranges::all_of(sparql::conjuncts(simplified_filter(image(filter), known, context_)),
                               [&](const Expression& operand) {
                                 return is_truth(operand, true) || contains(known.filters, operand, context_);
                               });
  }

  [[nodiscard]] bool ensures(const std::vector<Expression>& filters) const {
    return std::ranges::all_of(filters, [this](const Expression& filter) { return ensures(filter); });
  }

 private:
  [[nodiscard]] const Node* find(Slot slot) const {
    const auto found = std::ranges::find(images_, slot, &std::pair<Slot, Node>::first);
    return found == images_.end() ? nullptr : &found->second;
  }

  const Closed& target_;
  Slot first_free_;
  Context& context_;
  std::vector<std::pair<Slot, Node>> images_;
};

std::vector<TriplePattern> consequences(const RuleIndex::Use& use, const TriplePattern& triple,
                                        const Closed& closed, Context& context) {
  std::vector<TriplePattern> heads;
  Embedding embedding(closed, 0, context);
  if (!embedding.map(*use.triple, triple)) return heads;
  const sparql::Rule& rule = *use.rule;
  embedding.extend(rule.body, [&] {
    const bool has_subject = rule.head.path || embedding.ensures(not_literal(rule.head.subject));
    if (has_subject && embedding.ensures(rule.filters)) heads.push_back(embedding.image(rule.head));
    return false;
  });
  return heads;
}

// The variables that something but a look-up reads.
sparql::Slots read_by(const Conjunction& conjunction) {
  sparql::Slots slots = sparql::mentioned(sparql::make_filter({}, conjunction.filters));
  for (const auto& [slot, term] : conjunction.terms) slots = sparql::united(slots, {term.slot});
  return slots;
}

}  // namespace

Closed Containment::close(Conjunction conjunction) const {
  Closed closed{.implied = conjunction.triples};
  closed.conjunction = std::move(conjunction);
  for (std::size_t next = 0; next < closed.implied.size(); ++next) {
    for (const RuleIndex::Use& use : rules_.premises_like(closed.implied[next])) {
      for (TriplePattern& head : consequences(use, closed.implied[next], closed, context_)) {
        if (std::ranges::none_of(closed.implied, [&](const auto& known) { return same(known, head); }))
          closed.implied.push_back(std::move(head));
      }
    }
  }
  return closed;
}

bool Containment::covers(const Conjunction& general, const Closed& special) const {
  const Conjunction& other = special.conjunction;
  if (!general.sealed.empty() || !general.computed.empty() || !other.computed.empty() ||
      !std::ranges::includes(other.required, general.required))
    return false;
  // A quick refusal, for the many facts that differ in the class that an attribute names.
  const auto is_unmet = [&](const Expression& filter) {
    return fixes_slot(filter) && filter.arguments[0].slot < general.first_own &&
           !contains(other.filters, filter, context_);
  };
  if (std::ranges::any_of(general.filters, is_unmet)) return false;
  context_.spend();
  Embedding embedding(special, general.first_own, context_);
  const auto agree = [&](const auto& from, const auto& to) {
    return from.first == to.first && embedding.map(from.second, to.second);
  };
  return std::ranges::equal(general.terms, other.terms, agree) &&
         embedding.extend(general.triples, [&] { return embedding.ensures(general.filters); });
}

Conjunction Containment::without_implied_triples(Conjunction conjunction) const {
  const sparql::Slots needed = sparql::common(read_by(conjunction), looked_up(conjunction));
  for (std::size_t index = conjunction.triples.size(); index-- > 0 && conjunction.triples.size() > 1;) {
    Conjunction rest = conjunction;
    rest.triples.erase(rest.triples.begin() + static_cast<std::ptrdiff_t>(index));
    if (std::ranges::includes(looked_up(rest), needed) && covers(conjunction, close(rest)))
      conjunction = std::move(rest);
  }
  return conjunction;
}

Union Containment::minimized(Union alternatives) const {
  std::vector<Closed> kept;
  for (Conjunction& alternative : alternatives) {
    Closed closed = close(std::move(alternative));
    if (std::ranges::any_of(kept, [&](const Closed& old) { return covers(old.conjunction, closed); }))
      continue;
    std::erase_if(kept, [&](const Closed& old) { return covers(closed.conjunction, old); });
    kept.push_back(std::move(closed));
  }
  alternatives.clear();
  for (Closed& closed : kept) alternatives.push_back(without_implied_triples(std::move(closed.conjunction)));
  return alternatives;
}

}  // namespace semcep::planner::unfolding
