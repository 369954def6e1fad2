#include "engine/why/report.h"

#include <fmt/format.h>

#include "engine/reasoner_outline.h"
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

void write_line(std::string& out, const ReasonerReport::Line& line, const std::string& number) {
  const std::string from = line.inputs.empty() ? "" : fmt::format(" (from {})", input_list(line.inputs));
  out += fmt::format("  {:>11} {:>11}  {:>2} {}{}{}{}\n", model::with_thousands(line.rows),
                     line.without ? model::with_thousands(*line.without) : "", number, line.action,
                     line.text.empty() ? "" : " ", model::printable(line.text, 200), from);
  for (const std::string& note : line.notes)
    out += fmt::format("{:30}^ {}\n", "", model::printable(note, 600));
}

void write_reasoner(std::string& out, const ReasonerReport& reasoner) {
  std::uint64_t rows = 0;
  for (const ReasonerReport::Line& output : reasoner.outputs) rows += output.rows;
  out += fmt::format("{} ({}): {}\n  {}\n\n  {:>11}{}\n", reasoner.name, reasoner.place,
                     model::counted(rows, "row"), reasoner.manner, "rows",
                     reasoner.traced ? "  without it" : "");
  for (const ReasonerReport::Line& source : reasoner.sources) write_line(out, source, "");
  for (std::size_t at = 0; at < reasoner.steps.size(); ++at)
    write_line(out, reasoner.steps[at], std::to_string(at + 1));
  for (const ReasonerReport::Line& output : reasoner.outputs) write_line(out, output, "");
  if (!reasoner.traced) return;
  out +=
      fmt::format("  it brings about {}, and prevents {}\n", model::counted(reasoner.traced->brought, "row"),
                  model::with_thousands(reasoner.traced->prevented));
  for (const std::string& row : reasoner.traced->rows)
    out += fmt::format("    {}\n", model::printable(row, 600));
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

std::string json(const ReasonerReport::Line& line) {
  return fmt::format(R"({{"action":{},"text":{},"inputs":[{}],"rows":{},"without":{},"notes":{}}})",
                     json(line.action), json(line.text), input_list(line.inputs), line.rows,
                     json(line.without), json(line.notes));
}

std::string json(const ReasonerReport& reasoner) {
  const auto& traced = reasoner.traced;
  return fmt::format(R"({{"name":{},"place":{},"kind":{},"sources":{},"steps":{},"outputs":{},"traced":{}}})",
                     json(reasoner.name), json(reasoner.place), json(reasoner.kind), json(reasoner.sources),
                     json(reasoner.steps), json(reasoner.outputs),
                     traced ? fmt::format(R"({{"brought":{},"prevented":{},"rows":[{}]}})", traced->brought,
                                          traced->prevented, fmt::join(traced->rows, ","))
                            : "null");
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
    if (!report.statements.empty()) {
      out +=
          "The funnels count only this event, the complex events that it leads to, and their runs and "
          "matches.\n";
    }
    if (!report.reasoners.empty())
      out += "Rows are counted over the whole input, and again without this event and what it leads to.\n";
  }
  auto reasoner = report.reasoners.begin();
  for (std::size_t at = 0; at < report.statements.size() || reasoner != report.reasoners.end();) {
    if (!out.empty()) out += '\n';
    if (reasoner != report.reasoners.end() && reasoner->statements_before == at) {
      write_reasoner(out, *reasoner++);
    } else {
      write_statement(out, report.statements[at++]);
    }
  }
  return out;
}

std::string as_json(const Report& report) {
  return fmt::format("{{\"version\":1,\"event\":{},\"statements\":{},\"reasoners\":{}}}\n",
                     report.event ? json(*report.event) : "null", json(report.statements),
                     json(report.reasoners));
}

}  // namespace semcep::engine::why
