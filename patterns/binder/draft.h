// An event while it is being bound, and the passes over it in their order.
// A logical event is bound as a pattern of one step.
#pragma once

#include "patterns/binder/context.h"
#include "patterns/binder/types.h"
#include "sparql/analysis.h"

namespace semcep::patterns::binder {

struct Draft {
  struct Group {
    std::size_t id = 0;
    PatternNode::Op op{};
  };
  // What the passes need to know of the step of the same index.
  struct Facts {
    syntax::Name source;
    bool has_source = false;
    model::Span alias;
    std::vector<Group> groups;  // those around it, outermost first
    std::vector<syntax::Variable> same;
    sparql::Slots binds;
  };

  Context& context;
  ComplexEvent event;
  std::vector<Facts> facts;
  Families families;  // of the slots that are references

  // The innermost operator that has both of two steps in it.
  [[nodiscard]] PatternNode::Op relation(std::size_t one, std::size_t other) const;
  // Whether AND or SIM leaves their order open.
  [[nodiscard]] bool are_unordered(std::size_t one, std::size_t other) const;
  [[nodiscard]] std::vector<std::size_t> steps_of(std::string_view alias) const;
  [[nodiscard]] std::vector<std::string> aliases() const;  // each once
  // Null where the step's source is unknown.
  [[nodiscard]] const model::Schema* schema(std::size_t step) const;
  // Whether it is a variable of a repeated step that SAME does not list.
  [[nodiscard]] bool is_fresh(std::size_t step, Slot slot) const;
  Slot add_variable(sparql::Variable variable);
};

// shape.cpp: makes the steps and the pattern; false if the rest cannot be checked.
bool bind_shape(Draft& draft, std::vector<syntax::Operand>& pattern);
void add_conditions(Draft& draft, const std::vector<syntax::Condition>& conditions);

// windows.cpp
void bind_window(Draft& draft, const std::optional<syntax::Window>& window);
void bind_partition(Draft& draft, const std::vector<syntax::Name>& attributes);
void warn_of_open_ends(Draft& draft);
// Whether it can be part of a match and bring no event.
bool may_be_empty(const PatternNode& node, const std::vector<Step>& steps);

// event_nodes.cpp: binds each `?alias` in the block of its step.
void bind_event_nodes(Draft& draft);

// variables.cpp: who may read which variable.
void bind_variables(Draft& draft);
void warn_of_shared_variables(Draft& draft);
// Reports a variable that the solutions of a match never have.
bool check_visible_in_match(Draft& draft, const syntax::Variable& variable);

// references.cpp: turns aliases' attributes, PREV, NOW and aggregates into references.
void resolve_block(Draft& draft, std::size_t step);
void resolve_clause(Draft& draft, sparql::Expression& expression);

// output.cpp: HAVING, SELECT, FOR EACH and SUPPRESS.
void bind_output(Draft& draft, syntax::ComplexEvent& written);

}  // namespace semcep::patterns::binder
