#include "planner/graph_conditions.h"

#include <algorithm>

#include "sparql/printer.h"

namespace semcep::planner {

using patterns::Condition;
using Member = patterns::Stream::Member;

Condition on_stream(Condition condition, const patterns::Program& program, std::size_t stream) {
  const std::vector<Member>& members = program.streams[condition.source.stream].members;
  const auto member = std::ranges::find(members, stream, &Member::stream);
  if (member == members.end()) return condition;
  condition.source.stream = stream;
  for (Condition::Input& input : condition.inputs) {
    input.attribute = input.attribute ? member->attributes[*input.attribute]
                                      : program.streams[stream].schema.time_attribute;
  }
  return condition;
}

bool has_triples(const Condition& condition) {
  sparql::Pattern whole = sparql::make_filter(condition.body, condition.filters);
  bool found = false;
  sparql::walk(whole, {.pattern = [&](const sparql::Pattern& part) { found |= !part.triples.empty(); }});
  return found;
}

std::string text_of(const Condition& condition, const sparql::Variables& variables,
                    const patterns::Program& program, const model::TermTable& terms) {
  const model::Schema& schema = program.streams[condition.source.stream].schema;
  const auto name = [&, written = sparql::written_names(variables)](sparql::Slot slot) {
    const auto input = std::ranges::find(condition.inputs, slot, &Condition::Input::slot);
    return input == condition.inputs.end()
               ? written(slot)
               : column_text(schema, input->attribute.value_or(schema.attributes.size()));
  };
  return sparql::to_sparql(sparql::make_filter(condition.body, condition.filters),
                           {terms, name, &program.prologue});
}

std::string column_text(const model::Schema& schema, std::size_t column) {
  return column < schema.attributes.size() ? schema.name + "." + schema.attributes[column].name : "NOW()";
}

}  // namespace semcep::planner
