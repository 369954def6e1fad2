#include "kb/store/id_graph.h"

#include <algorithm>
#include <bit>

#include "kb/store/statistics.h"
#include "model/value.h"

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

bool reads(const IdPattern& pattern, std::size_t column) {
  for (std::size_t place = 0; place < 3; ++place) {
    if (pattern.constants[place] == kNoId && pattern.columns[place] == column) return true;
  }
  return false;
}

// Blanks the columns, and drops the rows that this makes equal to an earlier one.
void forget(std::span<const std::size_t> columns, IdRows& rows) {
  constexpr std::size_t kFree = ~std::size_t{0};
  std::vector<std::size_t> slots(std::bit_ceil(2 * rows.size()), kFree);
  std::size_t kept = 0;
  for (std::size_t row = 0, count = rows.size(); row < count; ++row) {
    Id* const cells = &rows.cells[kept * rows.width];
    if (kept != row) std::ranges::copy(rows[row], cells);
    for (const std::size_t column : columns) cells[column] = kNoId;
    if (kept > 0 && std::ranges::equal(rows[kept - 1], rows[kept])) continue;
    std::uint64_t hash = 0;
    for (const Id id : rows[kept]) hash = model::mix(hash, id);
    std::size_t at = hash & (slots.size() - 1);
    while (slots[at] != kFree && !std::ranges::equal(rows[slots[at]], rows[kept]))
      at = (at + 1) & (slots.size() - 1);
    if (slots[at] == kFree) slots[at] = kept++;
  }
  rows.cells.resize(kept * rows.width);
}

}  // namespace

IdRows IdGraph::join(std::vector<IdPattern> patterns, IdRows rows) const {
  while (!patterns.empty() && !rows.cells.empty()) rows = extend(take_cheapest(patterns, rows[0]), rows);
  return rows;
}

IdRows IdGraph::join_for(const std::vector<bool>& wanted, std::vector<IdPattern> patterns,
                         IdRows rows) const {
  while (!patterns.empty() && !rows.cells.empty()) {
    bool lacks_wanted = false;
    for (std::size_t column = 1; column < rows.width; ++column)
      lacks_wanted |= wanted[column] && rows[0][column] == kNoId;
    if (!lacks_wanted) return keep_extensible(patterns, rows);

    const std::size_t before = rows.size();
    rows = extend(take_cheapest(patterns, rows[0]), rows);
    std::vector<std::size_t> spent;
    for (std::size_t column = 1; column < rows.width && !rows.cells.empty(); ++column) {
      const auto reads_it = [&](const IdPattern& pattern) { return reads(pattern, column); };
      if (!wanted[column] && rows[0][column] != kNoId && std::ranges::none_of(patterns, reads_it))
        spent.push_back(column);
    }
    // Looking for equal rows seldom pays where they have not multiplied.
    if (!spent.empty() && rows.size() > before) forget(spent, rows);
  }
  return rows;
}

// One solution settles a row, and a row that leads to a hub may have millions. So each pattern gives it only
// a few triples at first, and more only if those led nowhere.
IdRows IdGraph::keep_extensible(const std::vector<IdPattern>& patterns, const IdRows& rows) const {
  constexpr std::size_t kFirstLimit = 4;
  constexpr std::size_t kGrowth = 8;
  IdRows kept{rows.width};
  std::vector<bool> is_open(rows.size(), true);
  for (std::size_t triples = kFirstLimit; std::ranges::count(is_open, true) > 0; triples *= kGrowth) {
    IdRows tried{rows.width};
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (!is_open[row]) continue;
      tried.cells.push_back(static_cast<Id>(row));  // in place of the caller's column
      tried.cells.insert(tried.cells.end(), rows[row].begin() + 1, rows[row].end());
    }
    Limit limit{triples, std::vector<bool>(rows.size())};
    for (std::vector<IdPattern> left = patterns; !left.empty() && !tried.cells.empty();)
      tried = extend(take_cheapest(left, tried[0]), tried, &limit);
    for (std::size_t solution = 0; solution < tried.size(); ++solution) {
      const Id row = tried[solution][0];
      if (is_open[row]) kept.cells.insert(kept.cells.end(), rows[row].begin(), rows[row].end());
      is_open[row] = limit.was_reached[row] = false;
    }
    is_open = std::move(limit.was_reached);
  }
  return kept;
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

IdRows IdGraph::extend(const IdPattern& pattern, const IdRows& rows, Limit* limit) const {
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
    const auto add = [&](const Triple& found) {
      for (const auto& probe : std::span(group, end))
        add_match(extended, rows[probe.second], pattern, access, found);
    };
    const Prefix prefix{group->first, access.prefix.length};
    if (limit == nullptr) {
      index.scan(prefix, add);
    } else if (!index.scan_at_most(limit->triples, prefix, add)) {
      for (const auto& probe : std::span(group, end)) limit->was_reached[rows[probe.second][0]] = true;
    }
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
