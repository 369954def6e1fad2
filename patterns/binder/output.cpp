// The clauses that read a finished match, and the columns that it is reported with.
#include <algorithm>

#include <fmt/core.h>

#include "patterns/binder/checks.h"
#include "patterns/binder/draft.h"

namespace semcep::patterns::binder {
namespace {

using sparql::Expression;
using Role = sparql::Variable::Role;
using Shape = model::ResultColumn::Shape;

class OutputBinder {
 public:
  explicit OutputBinder(Draft& draft) : draft_(draft), context_(draft.context), event_(draft.event) {}

  void bind(syntax::ComplexEvent& written) {
    event_.result.event = event_.name;
    for (const syntax::Variable& variable : written.for_each) {
      check_visible_in_match(draft_, variable);
      if (!is_single(variable.value)) event_.for_each.push_back(variable.value);
    }
    if (written.having) event_.having = formula(std::move(*written.having), &OutputBinder::check_in_solution);
    for (syntax::Column& each : written.columns) column(each);
    if (written.columns.empty()) object_columns();
    if (!written.suppress) return;
    event_.suppress = Suppression{context_.duration(*written.suppress).value_or(0)};
    for (Expression& key : written.suppress_by) {
      event_.suppress->by.push_back(formula(std::move(key), &OutputBinder::check_in_row));
    }
  }

 private:
  [[nodiscard]] bool is_single(Slot slot) const { return std::ranges::count(event_.for_each, slot) > 0; }

  [[nodiscard]] bool has_role(const Expression& node, Role role) const {
    return node.op == Expression::Op::kVariable && event_.variables[node.slot].role == role;
  }

  Expression formula(Expression expression, void (OutputBinder::*check_variable)(const Expression&)) {
    resolve_clause(draft_, expression);
    check_formula(context_, expression, draft_.families);
    sparql::walk(
        expression, {.expression = [&](const Expression& node) {
          if (has_role(node, Role::kNamed) && check_visible_in_match(draft_, {node.slot, node.span})) {
            (this->*check_variable)(node);
          }
        }});
    return expression;
  }

  void check_in_solution(const Expression& variable) {
    for (std::size_t step = 0; step < event_.steps.size(); ++step) {
      if (!draft_.is_fresh(step, variable.slot)) continue;
      const std::string name = context_.text(variable.span);
      context_.error(variable.span,
                     fmt::format("{} is fresh in each repetition of '{}'", name, event_.steps[step].alias),
                     fmt::format("write MIN({0}), MAX({0}) or COUNT({0}), or list it after SAME", name));
    }
  }

  void check_in_row(const Expression& variable) {
    if (is_single(variable.slot)) return;
    const std::string name = context_.text(variable.span);
    context_.error(
        variable.span, fmt::format("{} may have many values in one match", name),
        fmt::format("write MIN({0}), MAX({0}) or COUNT({0}), or add FOR EACH {0} after the columns", name));
  }

  void column(syntax::Column& written) {
    Expression& value = written.expression;
    if (has_role(value, Role::kNamed)) {
      const syntax::Name name =
          written.name.value_or(syntax::Name{event_.variables[value.slot].name, value.span});
      check_visible_in_match(draft_, {value.slot, value.span});
      if (is_single(value.slot)) return add(name, {}, {.expression = std::move(value)});
      return add(name, {.shape = Shape::kArray}, {.variable = value.slot});
    }
    if (!written.name) {
      const std::string text = context_.text(value.span);
      const std::string name = has_role(value, Role::kParameter) ? text.substr(text.find('.') + 1) : "name";
      context_.error(value.span, "this column has no name", fmt::format("write {} AS {}", text, name));
    }
    Column bound{.expression = formula(std::move(value), &OutputBinder::check_in_row)};
    if (written.name) add(*written.name, {}, std::move(bound));
  }

  void object_columns() {
    for (const std::string& alias : draft_.aliases()) {
      const std::vector<std::size_t> steps = draft_.steps_of(alias);
      if (!event_.steps[steps.front()].negated) object_column(alias, steps);
    }
  }

  // Its fields are the attributes of all the steps that share the alias.
  void object_column(const std::string& alias, const std::vector<std::size_t>& steps) {
    model::ResultColumn result{.shape = Shape::kObject};
    for (const std::size_t step : steps) {
      if (draft_.schema(step) == nullptr) return;
      if (event_.steps[step].repeated) result.shape = Shape::kObjects;
      for (const std::string& name : attribute_names(*draft_.schema(step))) {
        if (std::ranges::count(result.fields, name) == 0) result.fields.push_back(name);
      }
    }
    Column column;
    for (const std::size_t step : steps) {
      Column::Object& object = column.objects.emplace_back(Column::Object{step});
      for (const std::string& field : result.fields)
        object.attributes.push_back(find_attribute(*draft_.schema(step), field));
    }
    add({alias, draft_.facts[steps.front()].alias}, std::move(result), std::move(column));
  }

  void add(const syntax::Name& name, model::ResultColumn result, Column column) {
    if (name.value == "event" || name.value == "time" || name.value == "start") {
      context_.error(name.span, fmt::format("a column cannot be called '{}'", name.value),
                     "every match has the keys event, time and start; choose another name with AS");
    } else if (std::ranges::count(event_.result.columns, name.value, &model::ResultColumn::name) > 0) {
      context_.error(name.span, fmt::format("two columns are called '{}'", name.value),
                     "choose another name with AS");
    }
    result.name = name.value;
    event_.result.columns.push_back(std::move(result));
    event_.columns.push_back(std::move(column));
  }

  Draft& draft_;
  Context& context_;
  ComplexEvent& event_;
};

}  // namespace

void bind_output(Draft& draft, syntax::ComplexEvent& written) { OutputBinder(draft).bind(written); }

}  // namespace semcep::patterns::binder
