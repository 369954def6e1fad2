#include "planner/unfolding/assembly.h"

#include <algorithm>

namespace semcep::planner::unfolding {
namespace {

using sparql::Function;
using sparql::Slots;

constexpr std::size_t kMostAlternatives = 64;

Pattern extended(Pattern pattern, Slot slot, Expression value) {
  return {.op = Pattern::Op::kExtend,
          .children = {std::move(pattern)},
          .expressions = {std::move(value)},
          .slots = {slot}};
}

// Its variables take the names of its arguments where they can, and are else bound to them first.
Pattern opened(const Sealed& part, Slot first_own) {
  Pattern given;
  std::map<Slot, Slot> names;
  std::vector<Expression> repeats;
  for (const auto& [slot, term] : part.arguments) {
    if (!term.is_variable() || term.slot < first_own) {
      given = extended(std::move(given), slot, expression_of(term));
    } else if (std::ranges::count(names, term.slot, &std::pair<const Slot, Slot>::second) == 0) {
      names.emplace(slot, term.slot);
    } else {
      repeats.push_back(same_term(term, {.slot = slot}));
    }
  }
  Pattern pattern = part.pattern;
  sparql::for_each_slot(pattern, [&](Slot& slot) { slot = names.contains(slot) ? names.at(slot) : slot; });
  if (given.op == Pattern::Op::kExtend) pattern = {.op = Pattern::Op::kJoin, .children = {given, pattern}};
  return sparql::make_filter(std::move(pattern), std::move(repeats));
}

Pattern lookups_of(const Conjunction& conjunction) {
  Pattern joined{.op = Pattern::Op::kJoin};
  if (!conjunction.triples.empty() || conjunction.sealed.empty())
    joined.children.push_back({.triples = conjunction.triples});
  for (const Sealed& part : conjunction.sealed)
    joined.children.push_back(opened(part, conjunction.first_own));
  return joined.children.size() == 1 ? joined.children.front() : joined;
}

// With a BOUND for each required attribute that nothing else needs.
std::vector<Expression> filters_of(const Conjunction& conjunction, const Slots& known) {
  std::vector<Expression> filters;
  const Slots in_triples = sparql::mentioned(Pattern{.triples = conjunction.triples});
  for (const Slot slot : sparql::without(conjunction.required, sparql::united(known, in_triples))) {
    if (std::ranges::none_of(conjunction.filters, [&](const Expression& each) { return needs(each, slot); }))
      filters.push_back(sparql::make_call(Function::kBound, {sparql::make_variable(slot)}));
  }
  filters.insert(filters.end(), conjunction.filters.begin(), conjunction.filters.end());
  return filters;
}

// What needs no look-up, and an EXISTS for the rest.
std::vector<Expression> tests_of(const Conjunction& conjunction, const Slots& known) {
  Slots own = looked_up(conjunction);
  std::erase_if(own, [&](Slot slot) { return slot < conjunction.first_own; });
  std::vector<Expression> outside;
  std::vector<Expression> inside;
  for (Expression& filter : filters_of(conjunction, known))
    (sparql::common(sparql::mentioned(filter), own).empty() ? outside : inside).push_back(std::move(filter));
  std::vector<Expression> tests{definite(all_of(std::move(outside)))};
  if (!conjunction.triples.empty() || !conjunction.sealed.empty()) {
    tests.push_back({.op = Expression::Op::kExists,
                     .pattern = {sparql::make_filter(lookups_of(conjunction), std::move(inside))}});
  }
  return tests;
}

class Assembler {
 public:
  Assembler(std::size_t outputs, Context& context) : outputs_(outputs), context_(context) {}

  // `e.value > 40 || ?staff > 10` would make the value a part of the cache key, so it becomes two.
  void add_split(Conjunction conjunction) {
    const auto over_columns = [this](const Expression& each) { return reads_columns_alone(each, context_); };
    const auto mixed = std::ranges::find_if(conjunction.filters, [&](const Expression& filter) {
      return is_call(filter, Function::kOr) && !over_columns(filter) &&
             std::ranges::any_of(filter.arguments, over_columns);
    });
    if (outputs_ > 0 || mixed == conjunction.filters.end()) {
      add(conjunction);
      return;
    }
    std::array<std::vector<Expression>, 2> halves;
    for (Expression& operand : mixed->arguments)
      halves[over_columns(operand) ? 0 : 1].push_back(std::move(operand));
    for (std::vector<Expression>& half : halves) {
      *mixed = any_of(std::move(half));
      if (Conjunction part = conjunction; settle(part, context_)) add_split(std::move(part));
    }
  }

  std::vector<Alternative> finish() && {
    if (outputs_ > 0 && !shapes_.empty()) return {united()};
    std::vector<Alternative> alternatives;
    for (Shape& shape : shapes_) {
      std::vector<Expression> filters = column_filters_of(shape);
      filters.insert(filters.end(), shape.lookup.filters.begin(), shape.lookup.filters.end());
      alternatives.push_back({std::move(shape.lookup.body), std::move(filters)});
    }
    return alternatives;
  }

 private:
  using Filters = std::vector<Expression>;

  // The conjunctions that differ only in their filters over columns.
  struct Shape {
    std::string identity;
    Alternative lookup;
    std::vector<Filters> column_filters;
  };

  void add(const Conjunction& conjunction) {
    Filters over_columns;
    Alternative lookup{lookups_of(conjunction)};
    for (Expression& filter : filters_of(conjunction, {}))
      (reads_columns_alone(filter, context_) ? over_columns : lookup.filters).push_back(std::move(filter));
    name_variables(lookup, conjunction);
    std::string identity = identity_of(sparql::make_filter(lookup.body, lookup.filters), context_);
    auto shape = std::ranges::find(shapes_, identity, &Shape::identity);
    if (shape == shapes_.end()) shape = shapes_.insert(shape, {std::move(identity), std::move(lookup)});
    if (shapes_.size() > kMostAlternatives) throw Obstacle("it has too many alternatives");
    shape->column_filters.push_back(std::move(over_columns));
  }

  // An output is the variable that holds its value, or else a BIND.
  void name_variables(Alternative& lookup, const Conjunction& conjunction) {
    std::map<Slot, Slot> names;
    const auto bind = [&](Slot output, Expression value) {
      const Slot slot = context_.new_variable().slot;
      names.emplace(slot, context_.columns() + output);
      lookup.body = extended(std::move(lookup.body), slot, std::move(value));
    };
    for (const auto& [output, term] : conjunction.terms) {
      const bool is_variable = term.is_variable() && !context_.is_attribute(term);
      if (!is_variable || !names.try_emplace(term.slot, context_.columns() + output).second)
        bind(output, expression_of(term));
    }
    for (const auto& [output, value] : conjunction.computed) bind(output, value);

    auto next = static_cast<Slot>(context_.columns() + outputs_);
    const auto rename = [&](Slot& slot) {
      if (slot < context_.columns()) return;
      const auto [name, is_new] = names.try_emplace(slot, next);
      if (is_new) ++next;
      slot = name->second;
    };
    sparql::for_each_slot(lookup.body, rename);
    for (Expression& filter : lookup.filters) sparql::for_each_slot(filter, rename);
  }

  // Takes what they all have out of the lists.
  Filters take_common(std::vector<Filters>& lists) const {
    Filters common = lists.front();
    for (const Filters& list : lists)
      std::erase_if(common, [&](const Expression& each) { return !contains(list, each, context_); });
    for (Filters& list : lists)
      std::erase_if(list, [&](const Expression& each) { return contains(common, each, context_); });
    return common;
  }

  Filters column_filters_of(Shape& shape) const {
    Filters filters = take_common(shape.column_filters);
    Filters ways;
    for (Filters& list : shape.column_filters) ways.push_back(all_of(std::move(list)));
    if (Expression rest = any_of(std::move(ways)); !is_truth(rest, true)) filters.push_back(std::move(rest));
    return filters;
  }

  Alternative united() {
    std::vector<Filters> lists;
    lists.reserve(shapes_.size());
    for (Shape& shape : shapes_) lists.push_back(column_filters_of(shape));
    Alternative result{.body = {.op = Pattern::Op::kUnion}, .filters = take_common(lists)};
    if (shapes_.size() == 1 && !widens_key(shapes_.front().lookup)) {
      result.body = std::move(shapes_.front().lookup.body);
      std::ranges::move(shapes_.front().lookup.filters, std::back_inserter(result.filters));
      return result;
    }
    for (std::size_t index = 0; index < shapes_.size(); ++index) {
      Alternative& lookup = shapes_[index].lookup;
      std::ranges::move(lists[index], std::back_inserter(lookup.filters));
      result.body.children.push_back(sparql::make_filter(std::move(lookup.body), std::move(lookup.filters)));
    }
    if (shapes_.size() == 1) result.body = Pattern(result.body.children.front());
    return result;
  }

  // The planner takes such a filter to ask only whether some solution passes, which would not select outputs.
  [[nodiscard]] bool widens_key(const Alternative& lookup) const {
    const Slots added = sparql::without(sparql::mentioned(sparql::make_filter({}, lookup.filters)),
                                        sparql::mentioned(lookup.body));
    return !added.empty() && added.front() < context_.columns();
  }

  std::size_t outputs_;
  Context& context_;
  std::vector<Shape> shapes_;
};

}  // namespace

Expression some_holds(const Union& alternatives, const Slots& known) {
  std::vector<Expression> ways;
  for (const Conjunction& conjunction : alternatives) ways.push_back(all_of(tests_of(conjunction, known)));
  return any_of(std::move(ways));
}

Expression fails(const Conjunction& conjunction, const Slots& known) {
  std::vector<Expression> tests = tests_of(conjunction, known);
  for (Expression& test : tests) test = negated(std::move(test));
  return any_of(std::move(tests));
}

std::vector<Alternative> assemble(Union alternatives, std::size_t outputs, Context& context) {
  Assembler assembler(outputs, context);
  for (Conjunction& conjunction : alternatives) assembler.add_split(std::move(conjunction));
  return std::move(assembler).finish();
}

}  // namespace semcep::planner::unfolding
