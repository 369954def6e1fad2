#include "planner/subgraphs.h"

#include <algorithm>
#include <numeric>

#include "patterns/conditions.h"

namespace semcep::planner {
namespace {

using sparql::Expression;
using sparql::Pattern;
using sparql::Slot;
using sparql::Slots;
using sparql::TriplePattern;

Slots key_slots(std::size_t key_width) {
  Slots slots(key_width);
  std::iota(slots.begin(), slots.end(), 0);
  return slots;
}

// The mandatory triples as trees that grow from the key, breadth first.
class Forest {
 public:
  Forest(Pattern& body, std::size_t key_width) {
    std::vector<TriplePattern*> waiting = patterns::mandatory_triples(body);
    for (const Slot slot : key_slots(key_width)) reached_.push_back({slot, std::nullopt});
    for (std::size_t next = 0; next < reached_.size(); ++next) {
      const Reached from = reached_[next];
      std::erase_if(waiting, [&](const TriplePattern* triple) {
        const bool touches = triple->subject.slot == from.slot || triple->object.slot == from.slot;
        if (touches) grow(*triple, from.branch);
        return touches;
      });
    }
  }

  [[nodiscard]] std::vector<Subgraph> chains_to_leaves() const {
    std::vector<Subgraph> chains;
    for (std::size_t branch = 0; branch < branches_.size(); ++branch) {
      if (branches_[branch].is_leaf) chains.push_back(chain(branch));
    }
    return chains;
  }

  [[nodiscard]] std::optional<Subgraph> chain_to(Slot variable) const {
    const auto found = std::ranges::find(reached_, variable, &Reached::slot);
    if (found == reached_.end() || !found->branch) return std::nullopt;
    return chain(*found->branch);
  }

 private:
  struct Branch {
    TriplePattern triple;
    std::optional<std::size_t> parent;
    bool is_leaf = true;
  };
  struct Reached {
    Slot slot = sparql::kNoSlot;
    std::optional<std::size_t> branch;
  };

  void grow(const TriplePattern& triple, std::optional<std::size_t> parent) {
    if (parent) branches_[*parent].is_leaf = false;
    for (const Slot slot : {triple.subject.slot, triple.object.slot}) {
      const bool is_new = slot != sparql::kNoSlot && std::ranges::count(reached_, slot, &Reached::slot) == 0;
      if (is_new) reached_.push_back({slot, branches_.size()});
    }
    branches_.push_back({triple, parent});
  }

  [[nodiscard]] Subgraph chain(std::size_t last) const {
    Subgraph subgraph;
    for (std::optional<std::size_t> branch = last; branch; branch = branches_[*branch].parent) {
      subgraph.triples.push_back(branches_[*branch].triple);
    }
    std::ranges::reverse(subgraph.triples);
    return subgraph;
  }

  std::vector<Branch> branches_;
  std::vector<Reached> reached_;
};

}  // namespace

Pattern Subgraph::pattern() const { return sparql::make_filter({.triples = triples}, filters); }

std::vector<Subgraph> cut_into_subgraphs(Pattern body, const std::vector<Expression>& filters,
                                         std::size_t key_width) {
  std::vector<Subgraph> subgraphs = Forest(body, key_width).chains_to_leaves();
  for (Subgraph& subgraph : subgraphs) {
    const Slots slots = sparql::mentioned(subgraph.pattern());
    for (const Expression& filter : filters) {
      const bool fits =
          sparql::without(sparql::mentioned(filter), slots).empty() && !sparql::has_exists(filter);
      if (fits) subgraph.filters.push_back(filter);
    }
  }
  return subgraphs;
}

std::optional<Subgraph> chain_to(Slot variable, Pattern body, std::size_t key_width) {
  return Forest(body, key_width).chain_to(variable);
}

bool can_list_keys(Pattern body, const std::vector<Expression>& filters, std::size_t key_width) {
  const Slots key = key_slots(key_width);
  // Each part of the key must be in some triple of the knowledge.
  Slots tied;
  for (TriplePattern* triple : patterns::mandatory_triples(body)) {
    if (!patterns::may_be_empty(*triple)) tied = sparql::united(tied, sparql::mentioned(*triple));
    *triple = {};
  }
  const auto reads_key_in_exists = [&](const Expression& filter) {
    return sparql::has_exists(filter) && !sparql::common(sparql::mentioned(filter), key).empty();
  };
  return key_width > 0 && sparql::without(key, tied).empty() &&
         sparql::common(sparql::mentioned(body), key).empty() &&
         std::ranges::none_of(filters, reads_key_in_exists);
}

Slot Renumbering::operator()(Slot slot) {
  if (slot < key_width_) return slot;
  auto found = std::ranges::find(met_, slot);
  if (found == met_.end()) found = met_.insert(found, slot);
  return static_cast<Slot>(key_width_ + (found - met_.begin()));
}

void Renumbering::apply(Pattern& pattern) {
  sparql::for_each_slot(pattern, [this](Slot& slot) { slot = (*this)(slot); });
}

void Renumbering::apply(Expression& expression) {
  sparql::for_each_slot(expression, [this](Slot& slot) { slot = (*this)(slot); });
}

void Renumbering::apply(Subgraph& subgraph) {
  Pattern chain{.triples = std::move(subgraph.triples)};
  apply(chain);
  subgraph.triples = std::move(chain.triples);
  for (Expression& filter : subgraph.filters) apply(filter);
  subgraph.width = width();
}

}  // namespace semcep::planner
