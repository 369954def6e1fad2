// Replaces what an expression or triple reads from the events of a match by the slot of a Reference.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "patterns/binder/checks.h"
#include "patterns/binder/draft.h"

namespace semcep::patterns::binder {
namespace {

using sparql::Aggregate;
using sparql::Expression;
using sparql::Function;
using sparql::Pattern;
using Kind = Reference::Kind;
using Role = sparql::Variable::Role;

// An alias with one of its attributes, or alone.
struct Target {
  std::string alias;
  std::string name;  // as it is written, without backticks
  std::vector<Reference::Origin> origins;
  Family family = Family::kUnknown;
};

// What an aggregate becomes over the events of a step, and over the values of a variable.
struct Folding {
  Aggregate aggregate;
  std::string_view name;
  Kind of_events;
  std::optional<Kind> of_variable;
};

constexpr std::array<Folding, 7> kFoldings = {{
    {Aggregate::kFirst, "FIRST", Kind::kFirst},
    {Aggregate::kLast, "LAST", Kind::kAttribute},
    {Aggregate::kSum, "SUM", Kind::kSum},
    {Aggregate::kAvg, "AVG", Kind::kAvg},
    {Aggregate::kMin, "MIN", Kind::kMin, Kind::kVariableMin},
    {Aggregate::kMax, "MAX", Kind::kMax, Kind::kVariableMax},
    {Aggregate::kCount, "COUNT", Kind::kCount, Kind::kVariableCount},
}};

class Resolver {
 public:
  // With no step, for a clause.
  Resolver(Draft& draft, std::optional<std::size_t> step)
      : draft_(draft), context_(draft.context), event_(draft.event), step_(step) {}

  void resolve(auto& part) {
    sparql::walk(part,
                 {[this](Pattern& node) { pattern(node); }, [this](Expression& node) { expression(node); }});
  }

  // The operands of `&&` stay together, since across AND a filter waits as a whole.
  void top_level_filter(Expression& filter) {
    if (filter.op == Expression::Op::kCall && filter.function == Function::kAnd) {
      for (Expression& operand : filter.arguments) top_level_filter(operand);
      return;
    }
    in_top_level_filter_ = true;
    needs_previous_ = false;
    resolve(filter);
    if (!needs_previous_) return;
    const model::Span span = filter.span;
    filter = sparql::make_call(Function::kOr, {sparql::make_call(Function::kNot, {has_previous()}), filter});
    filter.span = span;
  }

 private:
  // Whether it is an `alias.attribute` or a bare name that still has to be looked up.
  [[nodiscard]] bool is_written(Slot slot) const {
    return slot != sparql::kNoSlot && event_.variables[slot].role == Role::kParameter &&
           std::ranges::count(event_.references, slot, &Reference::slot) == 0;
  }
  [[nodiscard]] bool is_written(const Expression& node) const {
    return node.op == Expression::Op::kVariable && is_written(node.slot);
  }
  [[nodiscard]] bool is_own(const Target& target) const {
    return step_ && event_.steps[*step_].alias == target.alias;
  }

  void pattern(Pattern& node) {
    for (sparql::TriplePattern& triple : node.triples) {
      for (sparql::Node* each : {&triple.subject, &triple.predicate, &triple.object})
        attribute(each->slot, each->span);
    }
    attribute(node.name.slot, node.name.span);
    for (sparql::Select& select : node.select) {
      for (sparql::Assignment& key : select.group_by) attribute(key.slot, node.span);
      for (const Expression& condition : select.having) note_aggregates(condition);
      for (const sparql::OrderKey& key : select.order_by) note_aggregates(key.expression);
      for (const sparql::Assignment& column : select.projection) {
        if (column.expression) note_aggregates(*column.expression);
      }
    }
  }

  // These fold the rows of a subquery, as in plain SPARQL.
  void note_aggregates(const Expression& node) {
    if (node.op == Expression::Op::kAggregate && node.aggregate != Aggregate::kFirst &&
        node.aggregate != Aggregate::kLast) {
      subquery_aggregates_.insert(node.span.begin);
    }
    for (const Expression& argument : node.arguments) note_aggregates(argument);
  }

  // A node that is wrong becomes an unbound constant.
  void expression(Expression& node) {
    const model::Span span = node.span;
    const bool is_call = node.op == Expression::Op::kCall;
    if (node.op == Expression::Op::kVariable) {
      attribute(node.slot, span);
    } else if (node.op == Expression::Op::kAggregate && !subquery_aggregates_.contains(span.begin)) {
      node = aggregate(node);
    } else if (is_call && node.function == Function::kPrev) {
      node = previous(node);
    } else if (is_call && node.function == Function::kNow) {
      node = step_ ? of_own_step(Kind::kTime, "NOW", Family::kTime, span)
                   : reference({.kind = Kind::kMatchTime}, "NOW()", Family::kTime, span);
    } else if (node.op == Expression::Op::kExists && !step_) {
      node.pattern.clear();  // check_formula reports it
    }
    node.span = span;
  }

  void attribute(Slot& slot, model::Span span) {
    if (!is_written(slot)) return;
    const auto target = find_attribute_target({slot, span});
    if (target) slot = reference({.origins = target->origins}, target->name, target->family, span).slot;
  }

  Expression previous(const Expression& call) {
    if (!step_ || !event_.steps[*step_].repeated) {
      context_.error(call.span, "PREV stands only in the block of a repeated step",
                     "it reads the repetition before; to read another step, name its alias");
      return {};
    }
    const Expression& argument = call.arguments.front();
    const auto target =
        is_written(argument) ? find_attribute_target({argument.slot, argument.span}) : std::nullopt;
    if (is_written(argument) && !target) return {};
    if (!target || !is_own(*target)) {
      context_.error(argument.span, "PREV takes an attribute of its own step",
                     fmt::format("write PREV({}.attribute)", event_.steps[*step_].alias));
      return {};
    }
    Expression value = reference({.kind = Kind::kPrevious, .origins = target->origins},
                                 fmt::format("PREV({})", target->name), target->family, call.span);
    if (call.arguments.size() > 1)
      return sparql::make_call(Function::kIf, {has_previous(), value, call.arguments[1]});
    needs_previous_ = true;
    return value;
  }

  Expression has_previous() {
    return of_own_step(Kind::kHasPrevious, "HAS_PREV", Family::kBoolean, event_.steps[*step_].span);
  }

  Expression of_own_step(Kind kind, std::string_view function, Family family, model::Span span) {
    const std::string& alias = event_.steps[*step_].alias;
    return reference({.kind = kind, .origins = whole_steps(alias)}, fmt::format("{}({})", function, alias),
                     family, span);
  }

  Expression aggregate(const Expression& call) {
    const auto* folding = std::ranges::find(kFoldings, call.aggregate, &Folding::aggregate);
    if (folding != kFoldings.end() && !call.arguments.empty() &&
        call.arguments.front().op == Expression::Op::kVariable) {
      const syntax::Variable argument{call.arguments.front().slot, call.arguments.front().span};
      if (is_written(argument.value) && !call.distinct) return fold_events(call, *folding, argument);
      if (!is_written(argument.value) && folding->of_variable) return fold_variable(call, *folding, argument);
    }
    context_.error(
        call.span, fmt::format("{} is not an aggregate of a match", context_.text(call.span)),
        "there are COUNT(a); FIRST, LAST, SUM, AVG, MIN, MAX and COUNT of a.attribute; and MIN, MAX and "
        "COUNT of ?variable");
    return {};
  }

  Expression fold_events(const Expression& call, const Folding& folding, const syntax::Variable& argument) {
    const bool counts_steps =
        call.aggregate == Aggregate::kCount && !draft_.steps_of(written(argument)).empty();
    const auto target = counts_steps ? find_step_target(argument) : find_attribute_target(argument);
    if (!target) return {};
    if (is_own(*target)) {
      context_.error(call.span,
                     fmt::format("an aggregate of '{}' cannot stand in its own block", target->alias),
                     "put it in a later step's block or in HAVING; PREV reads the repetition before");
      return {};
    }
    check_aggregate(context_, call, target->family);
    const bool is_plain = folding.of_events == Kind::kAttribute;
    return reference({.kind = folding.of_events, .origins = target->origins},
                     is_plain ? target->name : fmt::format("{}({})", folding.name, target->name),
                     family_of(call.aggregate, target->family), call.span);
  }

  Expression fold_variable(const Expression& call, const Folding& folding, const syntax::Variable& argument) {
    if (step_) {
      context_.error(call.span, "an aggregate of a variable cannot stand in a block",
                     "put it in HAVING or SELECT, or use a subquery: { SELECT (COUNT(?x) AS ?n) { ... } }");
      return {};
    }
    if (!check_visible_in_match(draft_, argument)) return {};
    return reference({.kind = *folding.of_variable, .variable = argument.value},
                     fmt::format("{}(?{})", folding.name, written(argument)),
                     family_of(call.aggregate, Family::kUnknown), call.span);
  }

  // The variable of an equal reference, or of this one.
  Expression reference(Reference wanted, std::string name, Family family, model::Span span) {
    for (const Reference& known : event_.references) {
      if (known.kind == wanted.kind && event_.variables[known.slot].name == name)
        return sparql::make_variable(known.slot);
    }
    const Slot slot = wanted.slot = draft_.add_variable({std::move(name), Role::kParameter, span});
    draft_.families.resize(slot + 1);
    draft_.families[slot] = family;
    event_.references.push_back(std::move(wanted));
    return sparql::make_variable(slot);
  }

  [[nodiscard]] std::string written(const syntax::Variable& use) const {
    return event_.variables[use.value].name;
  }

  [[nodiscard]] std::vector<Reference::Origin> whole_steps(const std::string& alias) const {
    std::vector<Reference::Origin> origins;
    for (const std::size_t step : draft_.steps_of(alias)) origins.push_back({step});
    return origins;
  }

  std::optional<Target> find_step_target(const syntax::Variable& use) {
    const std::string alias = written(use);
    if (!check_visible(alias, use.span)) return std::nullopt;
    return Target{alias, alias, whole_steps(alias)};
  }

  std::optional<Target> find_attribute_target(const syntax::Variable& use) {
    Target target{.name = written(use)};
    // In backticks, either part may have dots of its own.
    for (const std::string& alias : draft_.aliases()) {
      if (target.name.starts_with(alias + ".") && alias.size() > target.alias.size()) target.alias = alias;
    }
    if (target.alias.empty()) {
      report_unknown_alias(target.name, use.span);
    } else if (check_visible(target.alias, use.span) && find_origins(target, use.span)) {
      return target;
    }
    return std::nullopt;
  }

  // Of the steps that share an alias, some may lack the attribute, but not the one whose block this is.
  bool find_origins(Target& target, model::Span span) {
    const std::string name = target.name.substr(target.alias.size() + 1);
    std::optional<std::size_t> lacking;
    for (const std::size_t step : draft_.steps_of(target.alias)) {
      const model::Schema* schema = draft_.schema(step);
      if (schema == nullptr) return false;
      if (const auto attribute = find_attribute(*schema, name)) {
        const Family family = family_of(schema->attributes[*attribute].type);
        target.family = target.origins.empty() || target.family == family ? family : Family::kUnknown;
        target.origins.push_back({step, attribute});
      } else if (!lacking || step == step_) {
        lacking = step;
      }
    }
    if (!target.origins.empty() && (!lacking || lacking != step_)) return true;
    report_unknown_attribute(*lacking, name, span);
    return false;
  }

  void report_unknown_attribute(std::size_t step, const std::string& name, model::Span span) {
    if (context_.program.files.text(span).ends_with("." + name)) span.begin = span.end - name.size();
    const Stream& stream = context_.program.streams[event_.steps[step].source.stream];
    std::string hint = attribute_hint(stream.schema, name);
    if (!stream.members.empty())
      hint += "; a definition has only the attributes that all streams with graphs share";
    if (stream.producer && std::ranges::count(context_.program.producers[*stream.producer].result.columns,
                                              name, &model::ResultColumn::name) > 0) {
      hint = "that column has many values; FOR EACH, MIN or MAX make it single, and so an attribute";
    }
    context_.error(span, fmt::format("'{}' has no attribute '{}'", draft_.facts[step].source.value, name),
                   hint);
  }

  void report_unknown_alias(const std::string& name, model::Span span) {
    const std::size_t dot = name.find('.');
    const std::string& some_alias = event_.steps[step_.value_or(0)].alias;
    if (dot == std::string::npos) {
      const bool is_alias = !draft_.steps_of(name).empty();
      const bool is_param = context_.extensions.params.contains(name);
      return context_.error(
          span, fmt::format("'{}' alone has no value", name),
          is_alias   ? fmt::format("write {0}.attribute, or COUNT({0})", name)
          : is_param ? fmt::format("a PARAM is read as ${}", name)
                     : fmt::format("an attribute is written {0}.{1}, and a variable ?{1}", some_alias, name));
    }
    const std::string alias = name.substr(0, dot);
    std::string hint = suggestion(alias, draft_.aliases(),
                                  fmt::format("write an alias of this event, such as '{}'", some_alias));
    for (std::size_t step = event_.steps.size(); step-- > 0;) {
      if (draft_.facts[step].source.value == alias)
        hint = fmt::format("its step is called '{}'", event_.steps[step].alias);
    }
    context_.error(span, fmt::format("no step is called '{}'", alias), hint);
  }

  bool check_visible(const std::string& alias, model::Span span) {
    if (step_ && event_.steps[*step_].alias == alias) return true;
    const std::vector<std::size_t> steps = draft_.steps_of(alias);
    const std::size_t other = steps.front();
    const auto refuse = [&](std::string_view message, std::string_view hint) {
      context_.error(span, fmt::format(fmt::runtime(message), alias), fmt::format(fmt::runtime(hint), alias));
      return false;
    };
    if (event_.steps[other].negated) {
      return refuse("'{}' is negated, so only its own block can name it", "a NOT adds no event to a match");
    }
    if (!step_) return true;
    if (other > *step_) {
      return refuse("'{}' is written after this step",
                    "a block may name its own alias and those before it; move the test to the block of '{}'");
    }
    if (draft_.relation(*step_, other) == PatternNode::Op::kOr) {
      context_.warning(span,
                       fmt::format("'{}' is in another branch of the OR, so it is never bound here", alias),
                       "a match takes one branch; to relate two events, use SEQ or AND");
    }
    if (!draft_.are_unordered(*step_, other)) return true;
    if (std::ranges::any_of(steps, [this](std::size_t step) { return event_.steps[step].repeated; })) {
      return refuse("across AND or SIM, a block cannot name the repeated step '{}'", "test it in HAVING");
    }
    return in_top_level_filter_ ||
           refuse("across AND or SIM, only a top-level FILTER can name '{}'",
                  "its event may not have come yet; bind a variable here, and compare the two in a FILTER");
  }

  Draft& draft_;
  Context& context_;
  ComplexEvent& event_;
  std::optional<std::size_t> step_;
  bool in_top_level_filter_ = false;
  bool needs_previous_ = false;                  // the filter at hand has a PREV with no fallback
  std::set<std::uint32_t> subquery_aggregates_;  // where they begin
};

}  // namespace

void resolve_block(Draft& draft, std::size_t step) {
  sparql::Block& block = draft.event.steps[step].block;
  Resolver resolver(draft, step);
  resolver.resolve(block.body);
  for (Expression& filter : block.filters) resolver.top_level_filter(filter);
}

void resolve_clause(Draft& draft, Expression& expression) {
  Resolver(draft, std::nullopt).resolve(expression);
}

}  // namespace semcep::patterns::binder
