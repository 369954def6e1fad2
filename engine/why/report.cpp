#include "engine/why/report.h"

#include <fmt/format.h>

#include "model/text.h"

namespace semcep::engine::why {
namespace {

void write_gates(std::string& out, const std::vector<Gate>& gates, std::string_view unit) {
  if (gates.empty()) return;
  out += fmt::format("  {:>11} {:>11}\n", unit, "fell");
  for (const Gate& gate : gates) {
    out +=
        fmt::format("  {:>11} {:>11}  {:<44}  {}\n", gate.passed ? model::with_thousands(*gate.passed) : "?",
                    gate.fell.value_or(0) > 0 ? model::with_thousands(*gate.fell) : "",
                    model::printable(gate.text, 200), gate.place);
    for (const std::string& note : gate.notes)
      out += fmt::format("{:27}^ {}\n", "", model::printable(note, 600));
  }
}

void write_facts(std::string& out, const std::vector<Fact>& facts, std::size_t indent) {
  for (const Fact& fact : facts) {
    out += fmt::format("{:{}}{}  [{}{}{}]\n", "", indent, model::printable(fact.triple, 600), fact.origin,
                       fact.axiom.empty() ? "" : " by ", model::printable(fact.axiom, 600));
    write_facts(out, fact.premises, indent + 2);
  }
}

void write_statement(std::string& out, const StatementReport& statement) {
  out += fmt::format("{} ({}): {}\n", statement.name, statement.place,
                     model::counted(statement.matches, "match", "matches"));
  for (const StepReport& step : statement.steps) {
    if (step.events.empty() && step.runs.empty()) continue;
    out += fmt::format("\n  {}{} AS {}\n", step.negated ? "NOT " : "", step.source, step.alias);
    write_gates(out, step.events, "events");
    if (!step.facts.empty()) out += "    it holds by\n";
    write_facts(out, step.facts, 6);
    write_gates(out, step.runs, "runs");
  }
  out += '\n';
  write_gates(out, statement.ending, "matches");
  for (const MatchReport& match : statement.traced_matches) {
    out += fmt::format("  it is {} in the match from {} to {}{}{}\n", fmt::join(match.aliases, " and "),
                       match.start, match.time, match.through.empty() ? "" : ", through ",
                       fmt::join(match.through, " and "));
  }
}

std::string json(const std::string& text) {
  std::string out;
  model::append_json_string(out, text);
  return out;
}

std::string json(Count count) { return count ? std::to_string(*count) : "null"; }

template <typename Item>
std::string json(const std::vector<Item>& items);

std::string json(const Gate& gate) {
  return fmt::format(R"({{"kind":{},"text":{},"place":{},"passed":{},"fell":{},"notes":{}}})",
                     json(gate.kind), json(gate.text), json(gate.place), json(gate.passed), json(gate.fell),
                     json(gate.notes));
}

std::string json(const Fact& fact) {
  return fmt::format(R"({{"triple":{},"origin":{},"axiom":{},"premises":{}}})", json(fact.triple),
                     json(fact.origin), fact.axiom.empty() ? "null" : json(fact.axiom), json(fact.premises));
}

std::string json(const StepReport& step) {
  return fmt::format(R"({{"alias":{},"source":{},"negated":{},"events":{},"runs":{},"facts":{}}})",
                     json(step.alias), json(step.source), step.negated, json(step.events), json(step.runs),
                     json(step.facts));
}

std::string json(const MatchReport& match) {
  return fmt::format(R"({{"start":{},"time":{},"aliases":{},"through":{}}})", json(match.start),
                     json(match.time), json(match.aliases), json(match.through));
}

std::string json(const StatementReport& statement) {
  return fmt::format(R"({{"name":{},"place":{},"matches":{},"steps":{},"ending":{},"traced_matches":{}}})",
                     json(statement.name), json(statement.place), statement.matches, json(statement.steps),
                     json(statement.ending), json(statement.traced_matches));
}

std::string json(const TracedEvent& event) {
  std::string members;
  for (const auto& [name, value] : event.attributes)
    members += fmt::format("{}{}:{}", members.empty() ? "" : ",", json(name), json(value));
  return fmt::format(R"({{"stream":{},"time":{},"attributes":{{{}}}}})", json(event.stream), json(event.time),
                     members);
}

template <typename Item>
std::string json(const std::vector<Item>& items) {
  std::string out = "[";
  for (const Item& item : items) out.append(out.size() > 1 ? "," : "").append(json(item));
  return out + "]";
}

}  // namespace

std::string as_text(const Report& report) {
  std::string out;
  if (report.event) {
    out = fmt::format("The event of {} at {}\n", report.event->stream, report.event->time);
    for (const auto& [name, value] : report.event->attributes)
      out += fmt::format("  {} = {}\n", name, model::printable(value));
    out +=
        "The funnels count only this event, the complex events that it leads to, and their runs and "
        "matches.\n";
  }
  for (const StatementReport& statement : report.statements) {
    if (!out.empty()) out += '\n';
    write_statement(out, statement);
  }
  return out;
}

std::string as_json(const Report& report) {
  return fmt::format("{{\"version\":1,\"event\":{},\"statements\":{}}}\n",
                     report.event ? json(*report.event) : "null", json(report.statements));
}

}  // namespace semcep::engine::why
