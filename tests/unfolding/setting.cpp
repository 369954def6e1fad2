#include "tests/unfolding/setting.h"

#include <fmt/format.h>

#include "sparql/printer.h"

namespace semcep::tests {
namespace {

using Role = sparql::Variable::Role;

sparql::Variables attribute_variables(const model::Schema& schema) {
  sparql::Variables names;
  for (const model::Attribute& attribute : schema.attributes)
    names.push_back({"e." + attribute.name, Role::kParameter});
  return names;
}

}  // namespace

Setting::Setting(const std::string& mapping, const std::vector<std::string>& rule_texts) {
  using enum model::AttributeType;
  prologue.prefixes.emplace("is", "urn:semcep:");
  stream.schema = {"e", {{"place", kIri}, {"kind", kIri}, {"value", kInteger}, {"name", kString}}};
  map(mapping);

  for (const std::string& text : rule_texts) {
    sparql::Variables names;
    const std::size_t arrow = text.find("<-");
    sparql::Block body = parse(text.substr(arrow + 2), names);
    rules.push_back({parse(text.substr(0, arrow), names).body.triples.front(), body.body.triples,
                     body.filters, names.size(), text});
  }
}

void Setting::map(const std::string& mapping) {
  sparql::Variables nodes = attribute_variables(stream.schema);
  nodes.insert(nodes.end(), {{"e"}, {"b"}, {"c"}});
  stream.mapping = {parse(mapping, nodes).body.triples, nodes.size()};
}

sparql::Block Setting::parse(const std::string& text, sparql::Variables& names) {
  std::size_t offset = 0;
  return sparql::parse_block({"{" + text + "}", 0, terms, prologue, names, &extensions}, offset);
}

patterns::Condition Setting::condition(const std::string& block, const std::vector<std::string>& outputs) {
  variables.clear();
  patterns::Condition result;
  for (const std::string& name : outputs) {
    result.outputs.push_back(variables.size());
    variables.push_back({name});
  }
  const sparql::Block parsed = parse(block, variables);
  result.body = parsed.body;
  for (const sparql::Expression& filter : parsed.filters)
    std::ranges::copy(sparql::conjuncts(filter), std::back_inserter(result.filters));
  const sparql::Variables attributes = attribute_variables(stream.schema);
  for (sparql::Slot slot = 0; slot < variables.size(); ++slot) {
    const auto attribute = std::ranges::find(attributes, variables[slot].name, &sparql::Variable::name);
    if (attribute != attributes.end()) result.inputs.push_back({slot, attribute - attributes.begin()});
  }
  return result;
}

planner::Unfolding Setting::unfold(const patterns::Condition& condition) {
  return planner::unfold(condition, stream, variables, rules, terms);
}

std::string Setting::show(const planner::Unfolding& unfolding) const {
  if (!unfolding.obstacle.empty()) return "obstacle: " + unfolding.obstacle;
  std::vector<std::string> texts;
  for (const patterns::Condition& alternative : unfolding.alternatives) {
    std::map<sparql::Slot, std::size_t> hidden;
    const auto name = [&](sparql::Slot slot) {
      const sparql::Variable& variable = variables[slot];
      if (variable.role == Role::kHidden)
        return fmt::format("?{}", hidden.try_emplace(slot, hidden.size() + 1).first->second);
      return (variable.role == Role::kNamed ? "?" : "") + variable.name;
    };
    const sparql::PrintStyle style{terms, name, &prologue};
    std::string text = sparql::to_sparql(alternative.body, style);
    for (const sparql::Expression& filter : alternative.filters)
      text += " if " + sparql::to_sparql(filter, style);
    texts.push_back(text);
  }
  return texts.empty() ? "never" : fmt::format("{}", fmt::join(texts, " OR "));
}

std::string Setting::unfolded(const std::string& block, const std::vector<std::string>& outputs) {
  return show(unfold(condition(block, outputs)));
}

}  // namespace semcep::tests
