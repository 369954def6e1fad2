#include "reasoning/queries/conjunction.h"

#include <algorithm>
#include <list>

namespace semcep::reasoning {
namespace {

using sparql::common;
using sparql::Expression;
using sparql::Pattern;
using sparql::TriplePattern;
using sparql::united;
using sparql::without;
using Op = Pattern::Op;

Pattern joined(Pattern left, Pattern right) {
  if (left.op != Op::kBgp || right.op != Op::kBgp)
    return {.op = Op::kJoin, .children = {std::move(left), std::move(right)}};
  std::ranges::move(right.triples, std::back_inserter(left.triples));
  return left;
}

class Conjunction {
 public:
  Conjunction(Planner& planner, const Pattern& whole, Slots needed)
      : planner_(planner),
        builder_(planner.builder()),
        scope_(sparql::in_scope(whole)),
        needed_(std::move(needed)) {
    if (whole.op == Op::kFilter) add_filters(whole);
    gather(whole.op == Op::kFilter ? whole.children.front() : whole);
    for (const auto& [graph, triples] : window_triples_) {
      for (Leaf& leaf : planner.scans().leaves_of(graph, triples)) add_leaf(std::move(leaf));
    }
  }

  Relation plan() && {
    while (std::optional<Part> part = take(Kind::kChanging)) keep(start(*part), subject_of(*part));
    join_while_linked(/*by_subject=*/true);
    attach_nearest();
    while (std::optional<Part> seed = take_rarest_mixed()) {
      keep(attach(builder_.unit(), *seed));
      attach_nearest();
    }
    join_while_linked(/*by_subject=*/false);

    Relation all = relations_.empty() ? builder_.unit() : relations_.front().rows;
    relations_.clear();
    while (std::optional<Part> part = take(Kind::kStatic))
      all = filtered(attach(all, with_its_neighbours(*part, all, kAnyOwner)));
    while (std::optional<Part> part = take(Kind::kEvaluated)) all = filtered(attach(all, *part));
    for (const Expression& filter : filters_) all = planner_.filter(std::move(all), filter, scope_);
    return all;
  }

 private:
  enum class Kind : std::uint8_t {
    kChanging,  // it has a dataflow of its own
    kStatic,
    kMixed,      // a triple that both the windows and the knowledge may have
    kEvaluated,  // by the fallback
  };
  struct Kept {
    Relation rows;
    Slot subject = sparql::kNoSlot;  // of all its triples
  };
  struct Part {
    Kind kind;
    Pattern pattern;
    Slots slots = sparql::in_scope(pattern);
    std::optional<Leaf> leaf;
    const Kept* owner = nullptr;
  };
  static constexpr const Kept* kAnyOwner = nullptr;

  void add_filters(const Pattern& filter) {
    for (const Expression& each : filter.expressions)
      std::ranges::move(sparql::conjuncts(each), std::back_inserter(filters_));
  }

  static bool can_move_filters(const Pattern& filter) {
    const Slots scope = sparql::in_scope(filter);
    return std::ranges::all_of(filter.expressions, [&](const Expression& each) {
      return without(read_by(each, scope), sparql::always_bound(filter)).empty();
    });
  }

  void gather(const Pattern& pattern) {
    if (const std::optional<std::size_t> graph = patterns::window_graph_of(pattern)) {
      for (const TriplePattern& triple : pattern.children.front().triples) {
        if (!triple.path) window_triples_[*graph].push_back(triple);
        if (triple.path)
          parts_.push_back({Kind::kEvaluated,
                            {.op = Op::kGraph, .children = {{.triples = {triple}}}, .name = pattern.name}});
      }
    } else if (pattern.op == Op::kBgp) {
      for (const TriplePattern& triple : pattern.triples)
        parts_.push_back({Kind::kStatic, {.triples = {triple}}});
    } else if (pattern.op == Op::kJoin || (pattern.op == Op::kFilter && can_move_filters(pattern))) {
      add_filters(pattern);
      for (const Pattern& child : pattern.children) gather(child);
    } else if (is_static(pattern)) {
      parts_.push_back({Kind::kStatic, pattern});
    } else {
      parts_.push_back(
          {pattern.op == Op::kGraph || pattern.op == Op::kService ? Kind::kEvaluated : Kind::kChanging,
           pattern});
    }
  }

  void add_leaf(Leaf leaf) {
    const Kind kind = !leaf.may_be_known      ? Kind::kChanging
                      : leaf.may_be_in_window ? Kind::kMixed
                                              : Kind::kStatic;
    parts_.push_back({kind, {.triples = leaf.triples}});
    parts_.back().leaf = std::move(leaf);
  }

  // What is still to be done reads these. A relation or part at hand is in neither list.
  [[nodiscard]] Slots wanted() const {
    Slots slots = needed_;
    for (const Part& part : parts_) slots = united(slots, part.slots);
    for (const Kept& kept : relations_) slots = united(slots, kept.rows.slots());
    for (const Expression& filter : filters_) slots = united(slots, read_by(filter, scope_));
    return slots;
  }

  std::optional<Part> take_if(const auto& fits) {
    const auto found = std::ranges::find_if(parts_, fits);
    if (found == parts_.end()) return std::nullopt;
    Part part = std::move(*found);
    parts_.erase(found);
    return part;
  }

  std::optional<Part> take(Kind kind) {
    return take_if([&](const Part& part) { return part.kind == kind; });
  }

  std::optional<Part> take_rarest_mixed() {
    const Part* rarest = nullptr;
    const auto estimate = [&](const Part& part) {
      return planner_.scans().estimate(part.pattern.triples.front());
    };
    for (const Part& part : parts_) {
      if (part.kind == Kind::kMixed && (rarest == nullptr || estimate(part) < estimate(*rarest)))
        rarest = &part;
    }
    return take_if([&](const Part& part) { return &part == rarest; });
  }

  static Slot subject_of(const Part& part) {
    return part.leaf ? part.leaf->triples.front().subject.slot : sparql::kNoSlot;
  }

  Relation start(const Part& part) {
    return part.leaf ? planner_.scans().scan(*part.leaf, wanted()) : planner_.plan(part.pattern, wanted());
  }

  void keep(Relation rows, Slot subject = sparql::kNoSlot) {
    relations_.push_back({filtered(std::move(rows)), subject});
  }

  // Takes out the filters that read only `certain` variables, and that `fit`.
  std::vector<Expression> take_filters(const Slots& certain, const auto& fits) {
    const auto ready = std::stable_partition(filters_.begin(), filters_.end(), [&](const Expression& filter) {
      return !without(common(read_by(filter, scope_), scope_), certain).empty() || !fits(filter);
    });
    std::vector<Expression> taken(ready, filters_.end());
    filters_.erase(ready, filters_.end());
    return taken;
  }

  Relation filtered(Relation rows) {
    std::vector<Expression> ready = take_filters(rows.certain, [](const Expression&) { return true; });
    std::ranges::stable_sort(ready, {}, sparql::has_exists);
    for (const Expression& filter : ready) rows = planner_.filter(std::move(rows), filter, scope_);
    return rows;
  }

  [[nodiscard]] int closeness(const Kept& left, const Kept& right) const {
    if (left.subject != sparql::kNoSlot && left.subject == right.subject) return kSameSubject;
    const Slots shared = common(left.rows.certain, right.rows.certain);
    if (sparql::contains(shared, left.subject) || sparql::contains(shared, right.subject)) return 3;
    if (!shared.empty()) return 2;
    const auto equates = [&](const Expression& filter) {
      return equated_columns(filter, left.rows, right.rows).has_value();
    };
    return std::ranges::any_of(filters_, equates) ? 1 : 0;
  }
  static constexpr int kSameSubject = 4;

  // The closest two come first.
  void join_while_linked(bool by_subject) {
    for (int level = kSameSubject; level >= (by_subject ? kSameSubject : 0);) {
      level = join_two(level) ? kSameSubject : level - 1;
    }
  }

  bool join_two(int level) {
    for (auto left = relations_.begin(); left != relations_.end(); ++left) {
      const auto right = std::find_if(std::next(left), relations_.end(),
                                      [&](const Kept& other) { return closeness(*left, other) >= level; });
      if (right == relations_.end()) continue;
      const Kept first = *left;
      const Relation second = right->rows;
      relations_.erase(right);
      const auto place = relations_.erase(left);
      const Relation both = builder_.join(first.rows, second, filters_, wanted());
      relations_.insert(place, {filtered(both), level == kSameSubject ? first.subject : sparql::kNoSlot});
      return true;
    }
    return false;
  }

  // All relations reach out at once, a part at a time.
  void choose_owners() {
    std::vector<std::pair<const Kept*, Slots>> reach;
    for (const Kept& kept : relations_) reach.emplace_back(&kept, kept.rows.certain);
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (auto& [kept, slots] : reach) {
        const Slots before = slots;
        for (Part& part : parts_) {
          if (part.kind == Kind::kEvaluated || part.owner != nullptr || common(part.slots, before).empty())
            continue;
          part.owner = kept;
          slots = united(slots, part.slots);
          has_grown = true;
        }
      }
    }
  }

  void attach_nearest() {
    choose_owners();
    for (Kept& kept : relations_) {
      Relation rows = std::exchange(kept.rows, {});
      const auto next = [&](Kind kind, bool must_link) {
        return take_if([&](const Part& part) {
          return part.owner == &kept && part.kind == kind &&
                 (!must_link || !common(part.slots, rows.certain).empty());
        });
      };
      for (const bool must_link : {true, false}) {
        for (std::optional<Part> part;
             (part = next(Kind::kStatic, must_link)) || (part = next(Kind::kMixed, must_link));)
          rows = filtered(
              attach(rows, part->kind == Kind::kStatic ? with_its_neighbours(*part, rows, &kept) : *part));
      }
      kept.rows = std::move(rows);
    }
  }

  // Static parts that are linked by variables which the rows lack make one question, with their filters.
  Part with_its_neighbours(Part part, const Relation& rows, const Kept* owner) {
    const auto is_linked = [&](const Part& other) {
      return other.kind == Kind::kStatic && (owner == kAnyOwner || other.owner == owner) &&
             !without(common(other.slots, part.slots), rows.certain).empty();
    };
    while (std::optional<Part> other = take_if(is_linked))
      part = {Kind::kStatic, joined(std::move(part.pattern), std::move(other->pattern))};
    const auto is_fixed = [](const Expression& filter) {
      return is_static(sparql::make_filter({}, {filter}));
    };
    std::vector<Expression> own = take_filters(sparql::always_bound(part.pattern), is_fixed);
    return {Kind::kStatic, sparql::make_filter(std::move(part.pattern), std::move(own))};
  }

  Relation attach(const Relation& rows, const Part& part) {
    const Slots needed = wanted();
    if (part.kind != Kind::kMixed) {
      return planner_.join_evaluated(rows, part.pattern, needed,
                                     patterns::window_graph_of(part.pattern)
                                         ? "a property path over a window"
                                         : "a window or NOW() inside GRAPH or SERVICE");
    }
    // A triple that both have counts once.
    const Expression is_known{.op = Expression::Op::kExists, .pattern = {part.pattern}};
    const Pattern unknown = sparql::make_filter({}, {sparql::make_call(sparql::Function::kNot, {is_known})});
    const Relation in_window =
        builder_.look_up(planner_.scans().scan(*part.leaf, part.slots), unknown, part.slots);
    return builder_.unite(
        {planner_.join_evaluated(rows, part.pattern, needed), builder_.join(rows, in_window, {}, needed)},
        needed);
  }

  Planner& planner_;
  Builder& builder_;
  Slots scope_;
  Slots needed_;
  std::map<std::size_t, std::vector<TriplePattern>> window_triples_;  // by graph
  std::list<Part> parts_;
  std::list<Kept> relations_;
  std::vector<Expression> filters_;
};

}  // namespace

Relation plan_conjunction(Planner& planner, const Pattern& pattern, const Slots& needed) {
  return Conjunction(planner, pattern, needed).plan();
}

}  // namespace semcep::reasoning
