#include "reasoning/queries/columns.h"

#include <algorithm>
#include <array>

namespace semcep::reasoning {
namespace {

using sparql::Node;
using sparql::Slot;
using sparql::Slots;
using sparql::TriplePattern;

constexpr std::size_t kMostFits = 256;

bool agree(const Node& left, const Node& right, const Mapped& mapped, Fit& fit) {
  if (left.slot == right.slot && left.constant == right.constant) return true;
  if (mapped.is_own_node(left) || mapped.is_own_node(right) || (!left.is_variable() && !right.is_variable()))
    return false;
  fit.same.emplace_back(left, right);
  return true;
}

bool extend(Fit& fit, const TriplePattern& triple, const TriplePattern& made, const Mapped& mapped) {
  const auto place = [&](const Node& wanted, const Node& given) {
    if (given.is_variable() && !mapped.is_own_node(given))
      fit.bound = sparql::united(fit.bound, {given.slot});
    return agree(wanted.is_variable() ? fit.bindings.try_emplace(wanted.slot, given).first->second : wanted,
                 given, mapped, fit);
  };
  return place(triple.predicate, made.predicate) && place(triple.subject, made.subject) &&
         place(triple.object, made.object);
}

std::vector<Fit> extended(const std::vector<Fit>& fits, const TriplePattern& triple, const Mapped& mapped) {
  std::vector<Fit> longer;
  for (const Fit& fit : fits) {
    for (const TriplePattern& made : mapped.mapping->triples) {
      if (Fit next = fit; extend(next, triple, made, mapped)) longer.push_back(std::move(next));
    }
  }
  return longer;
}

// The variables that an event's graph can only give its own nodes, once those that are `local` have them.
Slots own_nodes_of(const TriplePattern& triple, const Slots& local, const std::vector<Mapped>& streams) {
  const Slots variables = sparql::mentioned(triple);
  Slots always = variables;
  for (const Mapped& mapped : streams) {
    for (const Fit& fit : extended({{}}, triple, mapped)) {
      Slots own;
      for (const auto& [slot, node] : fit.bindings) {
        if (mapped.is_own_node(node)) own.push_back(slot);
      }
      if (sparql::without(sparql::common(variables, local), own).empty())
        always = sparql::common(always, own);
    }
  }
  return always;
}

Slots local_variables(const std::vector<TriplePattern>& triples, const std::vector<bool>& may_be_known,
                      const std::vector<Mapped>& streams) {
  Slots local;
  for (std::size_t before = ~std::size_t{0}; local.size() != before;) {
    before = local.size();
    for (std::size_t index = 0; index < triples.size(); ++index) {
      if (!may_be_known[index] || !sparql::common(sparql::mentioned(triples[index]), local).empty())
        local = sparql::united(local, own_nodes_of(triples[index], local, streams));
    }
  }
  return local;
}

}  // namespace

std::optional<std::vector<Fit>> fits_of(const std::vector<TriplePattern>& triples, const Mapped& mapped) {
  std::vector<Fit> fits(1);
  for (const TriplePattern& triple : triples) {
    if (fits.size() > kMostFits) return std::nullopt;
    fits = extended(fits, triple, mapped);
  }
  return fits;
}

std::vector<Star> stars_of(const std::vector<TriplePattern>& triples, const std::vector<bool>& may_be_known,
                           const std::vector<Mapped>& streams) {
  const Slots local = local_variables(triples, may_be_known, streams);
  std::vector<Star> stars;
  for (std::size_t index = 0; index < triples.size(); ++index) {
    const Slots own = sparql::common(sparql::mentioned(triples[index]), local);
    const auto is_apart = [&](const Star& star) {
      return sparql::common(sparql::mentioned(sparql::Pattern{.triples = star.triples}), own).empty();
    };
    const auto linked = std::stable_partition(stars.begin(), stars.end(), is_apart);
    Star star{.may_be_known = may_be_known[index] && own.empty()};
    for (const Star& part : std::span(linked, stars.end()))
      std::ranges::copy(part.triples, std::back_inserter(star.triples));
    star.triples.push_back(triples[index]);
    stars.erase(linked, stars.end());
    stars.push_back(std::move(star));
  }

  std::vector<Star> manageable;
  for (Star& star : stars) {
    if (std::ranges::all_of(
            streams, [&](const Mapped& mapped) { return fits_of(star.triples, mapped).has_value(); })) {
      manageable.push_back(std::move(star));
    } else {
      for (const TriplePattern& triple : star.triples) manageable.push_back({{triple}});
    }
  }
  return manageable;
}

}  // namespace semcep::reasoning
