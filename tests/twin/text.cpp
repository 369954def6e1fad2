#include "tests/twin/text.h"

#include <fmt/format.h>

namespace semcep::twin {
namespace {

constexpr const char* kNamespace = "http://example.org/";

template <typename Items, typename Print>
std::string joined(const Items& items, const std::string& separator, Print print) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : separator) + print(item);
  return text;
}

bool is_iri(const Value& value) {
  return std::holds_alternative<std::string>(value) && std::get<std::string>(value).starts_with(':');
}

std::string term_text(const Value& value) {
  return is_iri(value) ? std::get<std::string>(value) : json(value);
}

std::string variable_text(const std::string& name) { return "?" + name; }

std::string expression_text(const Expression& expression) {
  using enum Expression::Kind;
  switch (expression.kind) {
    case kConstant: return term_text(expression.constant);
    case kVariable: return variable_text(expression.name);
    case kAlias: return expression.name;
    case kAttribute: return expression.name + "." + expression.attribute;
    case kOperator:
      return "(" + joined(expression.operands, " " + expression.name + " ", expression_text) + ")";
    case kFunction:
      if (expression.name == "EXISTS")
        return "EXISTS { " + joined(expression.operands, " ", expression_text) + " }";
      return expression.name + "(" + joined(expression.operands, ", ", expression_text) + ")";
  }
  return {};
}

std::string condition_text(const Expression& condition) {
  const std::string text = expression_text(condition);
  return condition.kind == Expression::Kind::kOperator ? text : "(" + text + ")";
}

std::string triples_text(const std::vector<TriplePattern>& triples) {
  return joined(triples, "", [](const auto& triple) { return joined(triple, " ", expression_text) + " . "; });
}

std::string block_text(const Block& block) {
  std::string text = triples_text(block.triples);
  text += joined(block.alternatives, "UNION ",
                 [](const auto& triple) { return "{ " + triples_text({triple}) + "} "; });
  if (!block.optional.empty()) text += "OPTIONAL { " + triples_text(block.optional) + "} ";
  for (const Expression& filter : block.filters) text += "FILTER " + condition_text(filter) + " ";
  return "{ " + text + "}";
}

std::string repetition_text(const Step& step) {
  const bool open = step.most == Step::kUnlimited;
  if (open && step.least <= 1) return step.least == 0 ? "*" : "+";
  if (step.least == 0 && step.most == 1) return "?";
  if (step.least == step.most) return fmt::format("TIMES {}", step.least);
  return fmt::format("TIMES {} TO {}", step.least, open ? "*" : std::to_string(step.most));
}

std::string step_text(const Step& step) {
  std::string text = fmt::format("{}{} AS {}", step.negated ? "NOT " : "", step.source, step.alias);
  if (const std::string block = block_text(step.block); block != "{ }" && !step.block_apart)
    text += " " + block;
  if (step.repeated) text += " " + repetition_text(step);
  if (!step.same.empty()) text += " SAME " + joined(step.same, ", ", variable_text);
  return text;
}

std::string pattern_text(const Pattern& pattern, const std::vector<Step>& steps, const std::string& indent) {
  constexpr std::array kOperators = {"", "SEQ", "AND", "OR", "SIM"};
  if (pattern.op == Pattern::Op::kStep) return step_text(steps[pattern.step]);
  std::string text;
  for (const Pattern& operand : pattern.operands) {
    if (!text.empty()) text += fmt::format("\n{}{} ", indent, kOperators[static_cast<int>(pattern.op)]);
    if (operand.link) text += fmt::format("WITHIN {}s ", *operand.link);
    const std::string inner = pattern_text(operand, steps, indent + "    ");
    if (operand.window) {
      text += fmt::format("({} WITHIN {}s)", inner, *operand.window);
    } else {
      text += operand.op == Pattern::Op::kStep ? inner : "(" + inner + ")";
    }
  }
  return text;
}

std::string column_text(const Column& column) {
  const bool bare = column.expression.kind == Expression::Kind::kVariable;
  return expression_text(column.expression) + (bare ? "" : " AS " + column.name);
}

std::string complex_event_text(const ComplexEvent& event) {
  constexpr std::array kPolicies = {"NEXT", "ALL", "STRICT"};
  std::string text = fmt::format(
      "EVENT {} {{\n  MATCH {} {}\n  WITHIN {}{}", event.name, kPolicies[static_cast<int>(event.policy)],
      pattern_text(event.pattern, event.steps, "    "), event.window, event.counts_events ? " EVENTS" : "s");
  if (!event.partition.empty()) text += fmt::format("\n  PARTITION BY {}", fmt::join(event.partition, ", "));
  std::string apart;
  for (const Step& step : event.steps) {
    if (step.block_apart) apart += fmt::format("\n    EVENT {} {}", step.alias, block_text(step.block));
  }
  if (!apart.empty()) text += "\n  IF {" + apart + "\n  }";
  if (event.having) text += "\n  HAVING " + condition_text(*event.having);
  if (!event.columns.empty()) text += "\n  SELECT " + joined(event.columns, ", ", column_text);
  if (!event.for_each.empty()) text += " FOR EACH " + joined(event.for_each, ", ", variable_text);
  if (event.longest) text += "\n  LONGEST";
  if (event.consume) text += "\n  CONSUME";
  if (event.suppress) text += fmt::format("\n  SUPPRESS {}s", *event.suppress);
  if (!event.suppress_by.empty()) text += " BY " + joined(event.suppress_by, ", ", expression_text);
  return text + "\n}\n";
}

std::string logical_events_over(const std::string& source, const Scenario& scenario) {
  std::string text;
  for (const auto& [name, step] : scenario.logical_events) {
    if (step.source != source) continue;
    text += fmt::format("EVENT {} = {} AS {} {}\n", name, source, step.alias, block_text(step.block));
    text += logical_events_over(name, scenario);
  }
  return text;
}

std::string program_text(const Scenario& scenario) {
  const std::map<std::string, std::string> types = {{"id", "INTEGER"},
                                                    {"symbol", "STRING"},
                                                    {"desk", "STRING"},
                                                    {"price", "DOUBLE"},
                                                    {"volume", "INTEGER"}};
  std::string text = fmt::format("PREFIX : <{}>\nKNOWLEDGE \"kb.ttl\"\n", kNamespace);
  for (const Stream& stream : scenario.streams) {
    const auto typed = [&](const std::string& name) { return name + " " + types.at(name); };
    text +=
        fmt::format("STREAM {} (time TIMESTAMP, {})\n", stream.name, joined(stream.attributes, ", ", typed));
    text += logical_events_over(stream.name, scenario);
  }
  for (const ComplexEvent& event : scenario.complex_events) {
    text += complex_event_text(event) + logical_events_over(event.name, scenario);
  }
  return text;
}

std::string input_text(const Stream& stream) {
  std::string text;
  for (const Record& record : stream.records) {
    text += fmt::format(R"({{"time":"{}")", time_text(record.time));
    for (const std::string& name : stream.attributes) {
      text += fmt::format(R"(,"{}":{})", name, json(record.attributes.at(name)));
    }
    text += "}\n";
  }
  if (stream.last_heartbeat) text += fmt::format("{{\"@time\":\"{}\"}}\n", time_text(*stream.last_heartbeat));
  return text;
}

}  // namespace

std::map<std::string, std::string> files_of(const Scenario& scenario) {
  std::string knowledge = fmt::format("PREFIX : <{}>\n", kNamespace);
  for (const Fact& fact : scenario.knowledge) knowledge += joined(fact, " ", term_text) + " .\n";
  std::map<std::string, std::string> files = {{kProgramFile, program_text(scenario)}, {"kb.ttl", knowledge}};
  for (const Stream& stream : scenario.streams) files[file_of(stream)] = input_text(stream);
  return files;
}

std::string time_text(Seconds time) {
  return fmt::format("2024-01-02T10:{:02}:{:02}Z", time / 60, time % 60);
}

std::string json(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{:.9g}", *number);
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  if (const auto* text = std::get_if<std::string>(&value)) {
    return '"' + (is_iri(value) ? kNamespace + text->substr(1) : *text) + '"';
  }
  return "null";
}

}  // namespace semcep::twin
