#include "patterns/query_as_rules.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/text.h"
#include "patterns/rule_writer.h"
#include "sparql/syntax/spelling.h"
#include "sparql/tokens.h"

namespace semcep::patterns {
namespace {

using sparql::Pattern;
using sparql::TriplePattern;
using Body = RuleWriter::Body;
using Form = sparql::Query::Form;
using Literals = RuleWriter::Literals;
using Terms = RuleWriter::Terms;
using Unit = sparql::WindowSize::Unit;

constexpr std::string_view kConcluded = "concluded";
// No event falls between two such points, so the windows are exact.
constexpr std::string_view kFinestClock = "1ns";

std::string triple_atom(std::string_view predicate, const Terms& terms) {
  return fmt::format("{}({})", predicate, fmt::join(terms, ", "));
}

void take_declared_names(const Program& program, std::set<std::string>& taken) {
  for (const Stream& stream : program.streams) taken.insert(stream.schema.name);
  for (const LogicalEvent& event : program.logical_events) taken.insert(event.name);
  for (const Producer& producer : program.producers) taken.insert(producer.result.event);
  for (const Reasoner& reasoner : program.reasoners) taken.insert(reasoner.name);
}

// Says how rules read the windows and the knowledge, and when they answer.
class Translation {
 public:
  // A soft rule has a `weight`.
  Translation(const Reasoner& statement, const RuleSetting& setting, std::set<std::string>& taken,
              const std::string& weight)
      : statement_(statement),
        query_(*statement.query),
        setting_(setting),
        taken_(taken),
        weight_(weight),
        writer_(query_.body.variables, {setting.terms, setting.program.prologue, taken,
                                        weight.empty() ? "" : weight + "_", statement.span,
                                        [this](const Pattern* graph, const TriplePattern& triple,
                                               const Terms& terms) { return match(graph, triple, terms); }}) {
    take_declared_names(setting.program, taken);
    for (const QueryWindow& window : query_.windows) check(window.size);
    for (const Source& source : statement.sources) {
      const auto is_namesake = [&](const std::string& name) {
        return name_of(source) == name || name_of(source) == "<" + name + ">";
      };
      if (std::ranges::any_of(setting.knowledge, is_namesake))
        throw Untranslatable("a stream with the name of a source of the knowledge", statement.span);
    }
  }

  std::string statements() {
    const std::string name = as_word(statement_.name);
    std::string streams = write_trigger(name);
    Literals evaluated{trigger_ + "(_)"};
    if (query_.is_pulled()) evaluated.push_back(write_filled());

    Body body = writer_.solutions(query_.body.select);
    const std::string answer = writer_.new_predicate("answer");
    const std::size_t arity = write_answer(answer, std::move(body), evaluated);
    std::vector<std::string> columns;
    while (columns.size() < arity) columns.push_back(fmt::format("?x{}", columns.size() + 1));
    const std::string row = applied(answer, columns);
    writer_.rule(row, {fmt::format("{} [{}]", row, kFinestClock), "not " + evaluated.front()});

    return fmt::format("{}{}RULES {} CLOCK {} {{\n{}  #show {}/{} as {}.\n}}\n", used_prefixes(), streams,
                       take_name(taken_, "rules_of_" + name), kFinestClock, writer_.text(), answer, arity,
                       take_name(taken_, "answer_of_" + name));
  }

  std::string soft_rule() {
    Body body = writer_.named(writer_.solutions(query_.body.select), "solution");
    const std::string adopted = writer_.head(writer_.new_predicate("adopted"), body.slots, body);
    writer_.rule(fmt::format("{} ~ {}", weight_, adopted), body.literals);
    body.literals = {adopted};
    writer_.construct(std::string(kConcluded), query_.body.construct, body);
    return writer_.text();
  }

 private:
  [[nodiscard]] bool is_soft() const { return !weight_.empty(); }

  // A count window of rules counts the events of all streams together, and the steps would be among them.
  void check(const sparql::WindowSize& size) const {
    const auto refuse = [&](const std::string& part) { throw Untranslatable(part, statement_.span); };
    if (is_soft() && query_.is_pulled()) refuse("a window with a step");
    if (size.unit == Unit::kTime) return;
    if (size.unit == Unit::kTriples) refuse("a window of triples");
    if (is_soft()) refuse("a window without a RANGE");
    if (query_.is_pulled() || size.stride != 1) refuse("a count window and a step");
    if (statement_.sources.size() > 1) refuse("a count window and several streams");
  }

  [[nodiscard]] std::string used_prefixes() const {
    std::string lines;
    for (const auto& [prefix, iri] : setting_.program.prologue.prefixes) {
      const std::string& text = writer_.text();
      bool is_used = false;
      for (std::size_t at = text.find(prefix + ':'); !is_used && at != std::string::npos;
           at = text.find(prefix + ':', at + 1))
        is_used = std::string_view(" (^!").find(text[at - 1]) != std::string_view::npos &&
                  text.compare(at, 2, ":-") != 0;
      if (is_used) lines += fmt::format("PREFIX {}: {}\n", prefix, sparql::syntax::spell_iri(iri, nullptr));
    }
    return lines;
  }

  // Returns the streams that it needs. `trigger(T)` holds at each point T with an evaluation.
  std::string write_trigger(const std::string& name) {
    trigger_ = writer_.new_predicate("trigger");
    std::string streams;
    Literals causes;
    for (const model::Duration step : query_.steps) {
      causes.push_back(take_name(taken_, "steps_of_" + name));
      streams += fmt::format("STREAM {} EVERY {}\n", causes.back(), model::format_duration(step));
    }
    if (!query_.is_pulled()) {
      for (const Source& source : statement_.sources) causes.push_back(any_event(source));
    }
    for (const std::string& cause : causes) writer_.rule(trigger_ + "(?now)", {cause + " at ?now [0s]"});
    return streams;
  }

  // An evaluation whose windows are all empty has no rows.
  std::string write_filled() {
    std::string filled = writer_.new_predicate("filled");
    for (const QueryWindow& window : query_.windows)
      writer_.rule(filled, within(window, any_event(statement_.sources[window.source]), false));
    return filled;
  }

  // Returns its arity.
  std::size_t write_answer(const std::string& answer, Body body, const Literals& evaluated) {
    const auto when_evaluated = [&](Body& rows) {
      rows.literals.insert(rows.literals.begin(), evaluated.begin(), evaluated.end());
    };
    if (query_.body.form == Form::kAsk) {
      const std::string solved = writer_.new_predicate("solved");
      writer_.rule(solved, body.literals);
      for (const bool holds : {true, false}) {
        Body verdict{{holds ? solved : "not " + solved}};
        when_evaluated(verdict);
        writer_.rule(fmt::format("{}({})", answer, holds), verdict.literals);
      }
      return 1;
    }
    if (query_.body.form == Form::kConstruct) {
      body = writer_.named(std::move(body), "solution");
      when_evaluated(body);
      writer_.construct(answer, query_.body.construct, body);
      return 3;
    }
    std::vector<Slot> columns;
    columns.reserve(query_.body.select.projection.size());
    for (const sparql::Assignment& column : query_.body.select.projection) columns.push_back(column.slot);
    when_evaluated(body);
    writer_.rule(writer_.head(answer, columns, body), body.literals);
    return columns.size();
  }

  [[nodiscard]] std::string name_of(const Source& source) const {
    const Program& program = setting_.program;
    if (source.logical_event)
      return sparql::syntax::spell_name(program.logical_events[*source.logical_event].name);
    const Stream& stream = program.streams[source.stream];
    const bool is_undeclared = stream.rdf && stream.schema.name == "<" + stream.rdf->stream_iri + ">";
    return is_undeclared ? stream.schema.name : sparql::syntax::spell_name(stream.schema.name);
  }

  // Its graph may be empty.
  [[nodiscard]] std::string any_event(const Source& source) const {
    const Stream& stream = setting_.program.streams[source.stream];
    std::vector<std::string> any;
    for (const model::Attribute& attribute : stream.schema.attributes) {
      if (!attribute.name.empty()) any.emplace_back("_");
    }
    if (stream.schema.time_attribute) any.pop_back();
    return applied(name_of(source) + "::event", any);
  }

  // With `is_timed`, they bind ?then to the atom's point.
  [[nodiscard]] Literals within(const QueryWindow& window, const std::string& atom, bool is_timed) const {
    const sparql::WindowSize& size = window.size;
    const std::string extent =
        size.unit == Unit::kTime ? model::format_duration(size.length) : fmt::format("{} #", size.length);
    const std::string timed = fmt::format("{} at ?then [{}]", atom, extent);
    if (query_.is_pulled()) return {trigger_ + "(?now)", timed, "?then < ?now"};
    if (is_timed) return {timed};
    return {size.length == 0 ? atom : fmt::format("{} [{}]", atom, extent)};
  }

  // A body for each place from which a graph of windows has its triples.
  [[nodiscard]] std::vector<Literals> in_windows(std::size_t graph, const Terms& terms) const {
    const auto& [windows, is_timed] = query_.graphs[graph];
    std::vector<Literals> bodies;
    for (const std::size_t number : windows) {
      const QueryWindow& window = query_.windows[number];
      const std::string predicate = name_of(statement_.sources[window.source]) + "::triple";
      bodies.push_back(within(window, triple_atom(predicate, terms), is_timed));
      if (is_soft()) bodies.push_back(within(window, triple_atom(kConcluded, terms), is_timed));
    }
    return bodies;
  }

  [[nodiscard]] std::string in_source(const sparql::Node& name, const Terms& terms) const {
    const std::string text(setting_.terms.text(name.constant));
    if (std::ranges::count(setting_.knowledge, text) == 0)
      throw Untranslatable("a graph or service that is no source of the knowledge", name.span);
    const bool is_iri = name.constant.kind() == model::Kind::kIri;
    return triple_atom(
        (is_iri ? sparql::syntax::spell_iri(text, nullptr) : sparql::syntax::spell_name(text)) + "::triple",
        terms);
  }

  [[nodiscard]] std::vector<Literals> in_default_graph(const Terms& terms) const {
    std::vector<Literals> bodies;
    bodies.reserve(query_.body.from.size());
    for (const model::Value name : query_.body.from)
      bodies.push_back({in_source({.constant = name, .span = statement_.span}, terms)});
    const bool has_unnamed = query_.needs_default_knowledge || !setting_.program.ontologies.empty() ||
                             std::ranges::count(setting_.knowledge, "") > 0;
    if (bodies.empty() && has_unnamed) bodies.push_back({triple_atom("triple", terms)});
    return bodies;
  }

  std::string match(const Pattern* around, const TriplePattern& triple, const Terms& terms) {
    const std::optional<std::size_t> windows = around != nullptr ? window_graph_of(*around) : std::nullopt;
    if (around != nullptr && !windows) return in_source(around->name, terms);
    const std::size_t graph = windows.value_or(0);
    if (query_.graphs[graph].holds_times) return match_time(graph, triple, terms);

    const auto in_knowledge = [&](const Terms& wanted) {
      return graph == 0 ? in_default_graph(wanted) : std::vector<Literals>();
    };
    std::vector<Literals> bodies = in_windows(graph, terms);
    std::ranges::move(in_knowledge(terms), std::back_inserter(bodies));
    if (bodies.size() == 1 && bodies.front().size() == 1) return bodies.front().front();

    const auto [known, is_new] = graphs_.try_emplace(graph);
    if (is_new) known->second = writer_.new_predicate(graph == 0 ? "merged" : "window");
    const auto copy = [&](const Terms& wanted, const std::vector<Literals>& from) {
      const std::string head = triple_atom(known->second, wanted);
      for (const Literals& body : from) {
        if (copies_.emplace(head, body).second) writer_.rule(head, body);
      }
    };
    // Of the knowledge, which may be large, and of what goes to the solver, only this property is copied.
    const Terms some{"?s", triple.predicate.is_variable() ? "?p" : terms[1], "?o"};
    const Terms recent = is_soft() ? some : Terms{"?s", "?p", "?o"};
    copy(recent, in_windows(graph, recent));
    copy(some, in_knowledge(some));
    return triple_atom(known->second, terms);
  }

  std::string match_time(std::size_t graph, const TriplePattern& triple, const Terms& terms) {
    const bool has_subjects = setting_.terms.text(triple.predicate.constant) != kAssertedAt;
    const auto [known, is_new] = times_.try_emplace({graph, has_subjects});
    if (is_new) known->second = writer_.new_predicate(has_subjects ? "timed" : "asserted");
    const std::string& predicate = known->second;
    for (Literals body : is_new ? in_windows(graph, {"?s", "?p", "?o"}) : std::vector<Literals>()) {
      const std::string_view time = is_soft() ? "?then" : "?time";
      if (!is_soft()) body.emplace_back("?time = @time(?then)");
      if (has_subjects) writer_.rule(fmt::format("{}(?s, {})", predicate, time), body);
      body.insert(body.end(), {"BIND (TRIPLE(?s, ?p, ?o) AS ?quoted)", "FILTER (BOUND(?quoted))"});
      writer_.rule(fmt::format("{}(?quoted, {})", predicate, time), body);
    }
    return fmt::format("{}({}, {})", predicate, terms[0], terms[2]);
  }

  const Reasoner& statement_;
  const Query& query_;
  const RuleSetting& setting_;
  std::set<std::string>& taken_;
  std::string weight_;
  RuleWriter writer_;
  std::string trigger_;
  std::map<std::size_t, std::string> graphs_;                  // their predicates
  std::map<std::pair<std::size_t, bool>, std::string> times_;  // with and without the times of subjects
  std::set<std::pair<std::string, Literals>> copies_;          // the rules of the graphs so far
};

}  // namespace

std::string query_as_rules(const Reasoner& statement, const RuleSetting& setting) {
  std::set<std::string> taken;
  return Translation(statement, setting, taken, "").statements();
}

std::string construct_as_soft_rule(const Reasoner& statement, const std::string& weight,
                                   const RuleSetting& setting, std::set<std::string>& taken) {
  return Translation(statement, setting, taken, weight).soft_rule();
}

std::string as_word(std::string_view name) {
  std::string word(name);
  std::ranges::replace_if(
      word, [](char c) { return !model::is_digit(c) && !sparql::is_ascii_letter(c); }, '_');
  return word;
}

}  // namespace semcep::patterns
