#include "kb/store/id_graph.h"

#include <algorithm>

#include "kb/store/statistics.h"

namespace semcep::kb {
namespace {

constexpr std::size_t kMaxProfiles = 1 << 14;

Triple filled_in(const IdPattern& pattern, std::span<const Id> row) {
  Triple triple = pattern.constants;
  for (std::size_t place = 0; place < 3; ++place) {
    if (triple[place] == kNoId) triple[place] = row[pattern.columns[place]];
  }
  return triple;
}

// Appends `row` with the open places of the pattern bound to `found`, unless a repeated variable differs.
void add_match(IdRows& out, std::span<const Id> row, const IdPattern& pattern, const Access& access,
               const Triple& found) {
  const std::size_t start = out.cells.size();
  out.cells.insert(out.cells.end(), row.begin(), row.end());
  for (std::size_t position = access.prefix.length; position < 3; ++position) {
    Id& cell = out.cells[start + pattern.columns[access.order.place(position)]];
    if (cell != kNoId && cell != found[position]) return out.cells.resize(start);
    cell = found[position];
  }
}

}  // namespace

IdRows IdGraph::join(std::vector<IdPattern> patterns, IdRows rows) const {
  while (!patterns.empty() && !rows.cells.empty()) rows = extend(take_cheapest(patterns, rows[0]), rows);
  return rows;
}

IdPattern IdGraph::take_cheapest(std::vector<IdPattern>& patterns, std::span<const Id> row) const {
  const auto cheapest = std::ranges::min_element(patterns, {}, [&](const IdPattern& pattern) {
    const Triple filled = filled_in(pattern, row);
    const Triple& constants = pattern.constants;
    return estimate(constants,
                    {filled[0] != constants[0], filled[1] != constants[1], filled[2] != constants[2]});
  });
  const IdPattern taken = *cheapest;
  patterns.erase(cheapest);
  return taken;
}

IdRows IdGraph::extend(const IdPattern& pattern, const IdRows& rows) const {
  const Access access(filled_in(pattern, rows[0]));
  std::vector<std::pair<Triple, std::size_t>> probes(rows.size());
  for (std::size_t row = 0; row < probes.size(); ++row) {
    probes[row] = {access.order.arrange(filled_in(pattern, rows[row])), row};
  }
  if (!std::ranges::is_sorted(probes)) std::ranges::sort(probes);

  IndexReader index(transaction_, access.order.table, graph_);
  IdRows extended{rows.width};
  for (auto group = probes.begin(); group != probes.end();) {
    const auto end =
        std::find_if(group, probes.end(), [&](const auto& probe) { return probe.first != group->first; });
    index.scan({group->first, access.prefix.length}, [&](const Triple& found) {
      for (const auto& probe : std::span(group, end))
        add_match(extended, rows[probe.second], pattern, access, found);
    });
    group = end;
  }
  return extended;
}

double IdGraph::estimate(const Triple& constants, std::array<bool, 3> known) const {
  const Profile profile = profile_of(constants);
  double triples = profile.triples;
  for (std::size_t place = 0; place < 3; ++place) {
    if (known[place] && constants[place] == kNoId) triples /= std::max(1.0, profile.distinct[place]);
  }
  return triples;
}

IdGraph::Profile IdGraph::profile_of(const Triple& constants) const {
  const std::lock_guard lock(mutex_);
  if (const auto known = profiles_.find(constants); known != profiles_.end()) return known->second;
  if (profiles_.size() == kMaxProfiles) profiles_.clear();

  const Access access(constants);
  const auto triples = IndexReader(transaction_, access.order.table, graph_).count(access.prefix);
  const Counts counts = Statistics(transaction_).of(constants[1]);
  const auto subjects = static_cast<double>(counts.subjects);
  // A known predicate picks one of those that a subject typically has.
  const double predicates = static_cast<double>(counts.triples) / std::max(1.0, subjects);
  return profiles_[constants] = {static_cast<double>(triples),
                                 {subjects, predicates, static_cast<double>(counts.objects)}};
}

}  // namespace semcep::kb
