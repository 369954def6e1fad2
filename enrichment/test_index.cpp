#include "enrichment/test_index.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "enrichment/column_filter.h"
#include "sparql/operators.h"

namespace semcep::enrichment {
namespace {

using model::Kind;
using model::Value;
using sparql::Expression;
using sparql::Function;

// Other numbers have no one spelling as a double that all their equals share.
bool can_be_hashed(Value constant) {
  constexpr std::int64_t kExact = std::int64_t{1} << 53;
  return constant.kind() == Kind::kString || constant.kind() == Kind::kIri ||
         (constant.kind() == Kind::kInteger && constant.as_integer() > -kExact &&
          constant.as_integer() < kExact);
}

std::vector<Value> constants_listed(const Expression& filter) {
  std::vector<Value> constants;
  if (filter.op != Expression::Op::kCall || filter.function != Function::kIn ||
      filter.arguments.front().op != Expression::Op::kVariable)
    return constants;
  for (const Expression& member : std::span(filter.arguments).subspan(1)) {
    if (member.op != Expression::Op::kConstant || !can_be_hashed(member.constant) ||
        member.constant.kind() != filter.arguments[1].constant.kind())
      return {};
    if (std::ranges::count(constants, member.constant) == 0) constants.push_back(member.constant);
  }
  return constants;
}

}  // namespace

struct TestIndex::Comparison {
  // Those with the same place share an index.
  struct Place {
    std::size_t column = 0;
    Kind kind{};
    int sign = 0;  // 0 for `=`

    friend auto operator<=>(const Place&, const Place&) = default;
  };
  Place place;
  std::vector<Value> constants;

  // For a `<` or `>`.
  [[nodiscard]] double least() const {
    const double bound = place.sign * constants.front().to_double();
    return bound - std::abs(bound) * sparql::kRoundingSlack;
  }
};

std::vector<TestIndex::Comparison> TestIndex::comparisons_in(const planner::Test& test) {
  std::vector<Comparison> found;
  for (const Expression& filter : test.column_filters) {
    if (std::vector<Value> listed = constants_listed(filter); !listed.empty())
      found.push_back({{filter.arguments.front().slot, kind_of(listed.front())}, std::move(listed)});
    const std::optional<ColumnComparison> plain = as_column_comparison(filter);
    if (!plain || plain->function == Function::kNotEqual) continue;
    const Value constant = plain->constant;
    if (plain->function == Function::kEqual) {
      if (can_be_hashed(constant)) found.push_back({{plain->column, kind_of(constant)}, {constant}});
    } else if (constant.is_number() && std::isfinite(constant.to_double())) {
      const bool is_least =
          plain->function == Function::kGreater || plain->function == Function::kGreaterOrEqual;
      found.push_back({{plain->column, Kind::kDouble, is_least ? 1 : -1}, {constant}});
    }
  }
  return found;
}

TestIndex::TestIndex(const std::vector<planner::Test>& tests, std::span<const std::size_t> members) {
  struct Use {
    std::size_t tests = 0;
    std::set<std::uint64_t> keys;
  };
  std::map<Comparison::Place, Use> uses;
  std::vector<std::vector<Comparison>> comparisons;
  for (const std::size_t test : members) {
    for (const Comparison& comparison : comparisons.emplace_back(comparisons_in(tests[test]))) {
      Use& use = uses[comparison.place];
      ++use.tests;
      for (const Value constant : comparison.constants) use.keys.insert(key_of(constant));
    }
  }
  // An `=` on a column with many different constants is likely to rule out most. A filter that shares its
  // index with no other is quicker by itself, as it has no branch.
  const auto promise = [&](const Comparison& comparison) {
    const Use& use = uses[comparison.place];
    const bool is_shared = use.tests > 1;
    return std::tuple(is_shared, comparison.place.sign == 0 && use.keys.size() > 2, use.keys.size());
  };
  for (std::size_t member = 0; member < members.size(); ++member) {
    const auto best = std::ranges::max_element(comparisons[member], {}, promise);
    if (best != comparisons[member].end() && std::get<0>(promise(*best))) {
      add(members[member], *best);
    } else {
      unindexed_.push_back(members[member]);
    }
  }
  for (Thresholds& index : thresholds_) std::ranges::sort(index.rising);
  if (!comparisons.empty()) gate_ = gate_of(comparisons);
}

Gate TestIndex::gate_of(const std::vector<std::vector<Comparison>>& by_test) {
  for (const Comparison& first : by_test.front()) {
    if (first.place.sign == 0) continue;
    Gate gate{first.place.column, static_cast<double>(first.place.sign), first.least()};
    const bool is_common = std::ranges::all_of(by_test, [&](const std::vector<Comparison>& own) {
      const auto found = std::ranges::find(own, first.place, &Comparison::place);
      if (found != own.end()) gate.least = std::min(gate.least, found->least());
      return found != own.end();
    });
    if (is_common) return gate;
  }
  return {};
}

void TestIndex::add(std::size_t test, const Comparison& comparison) {
  const Comparison::Place& place = comparison.place;
  if (place.sign == 0) {
    auto index = std::ranges::find_if(equalities_, [&](const Equalities& each) {
      return each.column == place.column && each.kind == place.kind;
    });
    if (index == equalities_.end()) index = equalities_.insert(index, {place.column, place.kind});
    index->all.push_back(test);
    for (const Value constant : comparison.constants) {
      index->by_key[key_of(constant)].push_back(test);
      index->id_is_listed[key_of(constant) % index->id_is_listed.size()] = 1;
    }
    return;
  }
  const auto sign = static_cast<double>(place.sign);
  auto index = std::ranges::find_if(
      thresholds_, [&](const Thresholds& each) { return each.column == place.column && each.sign == sign; });
  if (index == thresholds_.end()) index = thresholds_.insert(index, {place.column, sign});
  index->rising.emplace_back(comparison.least(), test);
}

// Drops most events that are not in the index without a branch, since a hit could not be predicted.
std::span<const Selected> TestIndex::likely_events(const Equalities& index, Columns columns,
                                                   std::span<const Selected> events) {
  if (index.kind == Kind::kDouble) return events;
  if (likely_.size() < events.size()) likely_.resize(events.size());
  const Value* const values = columns[index.column].data();
  Selected* end = likely_.data();
  for (const Selected& event : events) {
    const Value value = values[event.row];
    *end = event;
    end += index.id_is_listed[value.id() % index.id_is_listed.size()] | (value.kind() != index.kind ? 1 : 0);
  }
  return {likely_.data(), end};
}

void TestIndex::distribute(Columns columns, std::span<const Selected> events,
                           std::vector<Selection>& selections) {
  for (const std::size_t test : unindexed_)
    selections[test].insert(selections[test].end(), events.begin(), events.end());
  const auto distribute_by = [&](const auto& index, std::span<const Selected> some) {
    for (const Selected& event : some)
      index.for_each(columns[index.column][event.row],
                     [&](std::size_t test) { selections[test].push_back(event); });
  };
  for (const Equalities& index : equalities_) distribute_by(index, likely_events(index, columns, events));
  for (const Thresholds& index : thresholds_) distribute_by(index, events);
}

}  // namespace semcep::enrichment
