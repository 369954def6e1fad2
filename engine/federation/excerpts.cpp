#include "engine/federation/excerpts.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "connectors/network/digest.h"
#include "engine/compile_options.h"
#include "engine/federation/pushed_program.h"
#include "patterns/dependencies.h"
#include "patterns/query.h"
#include "patterns/rules.h"
#include "rdf/reader.h"

namespace semcep::engine::federation {
namespace {

using patterns::Program;

// The first graph of a query's windows also has the knowledge's triples.
bool leaves_its_windows(sparql::Pattern pattern) {
  bool leaves = false;
  sparql::walk(pattern, {.pattern = [&](sparql::Pattern& part) {
                 if (patterns::window_graph_of(part).value_or(0) > 0) part = {};
                 leaves |= !part.triples.empty() || part.op == sparql::Pattern::Op::kGraph ||
                           part.op == sparql::Pattern::Op::kService;
               }});
  return leaves;
}

bool reads_knowledge(const sparql::Block& block) {
  return leaves_its_windows(sparql::make_filter(block.body, block.filters));
}

// The logical events that a statement's sources are made of.
std::set<std::size_t> logical_events_of(const Statement& statement, const Program& program) {
  std::vector<std::size_t> open;
  for (const patterns::Source& source : patterns::sources_of(program, statement.front())) {
    if (source.logical_event) open.push_back(*source.logical_event);
  }
  std::set<std::size_t> found;
  while (!open.empty()) {
    const patterns::LogicalEvent& event = program.logical_events[open.back()];
    const bool is_new = found.insert(open.back()).second;
    open.pop_back();
    if (!is_new) continue;
    if (event.step.source.logical_event) open.push_back(*event.step.source.logical_event);
    open.insert(open.end(), event.defined_from.begin(), event.defined_from.end());
  }
  return found;
}

// A relative IRI has become one of `file:`, and another node would resolve it against a path of its own.
bool depends_on_its_path(const std::string& file) {
  const auto is_local = [](const model::TermView& term) {
    if (term.type == model::TermType::kTriple) return term.text.find("<file:") != std::string_view::npos;
    return (term.type == model::TermType::kIri ? term.text : term.datatype).starts_with("file:");
  };
  bool depends = false;
  rdf::read_file(file, [&](const rdf::Quad& quad) {
    depends = depends || is_local(quad.subject) || is_local(quad.predicate) || is_local(quad.object) ||
              (quad.graph && is_local(*quad.graph));
  });
  return depends;
}

// What an excerpt must have of the program.
struct Needs {
  void add(const Statement& statement, const Program& program) {
    for (const std::size_t producer : statement) places.push_back(program.producers[producer].span);
    for (const std::size_t event : logical_events_of(statement, program))
      places.push_back(program.logical_events[event].step.span);
    const patterns::Producer& first = program.producers[statement.front()];
    if (first.kind != patterns::Producer::Kind::kReasoner || !program.reasoners[first.index].rules) return;
    for (const patterns::RuleContext& context : program.reasoners[first.index].rules->contexts) {
      for (const patterns::Predicate& predicate : context.predicates) places.push_back(predicate.span);
      for (const auto& weight : context.weights) params.insert(weight.first);
    }
  }

  [[nodiscard]] bool has_place_in(model::Span span) const {
    return std::ranges::any_of(places, [&](model::Span place) {
      return place.file == span.file && place.end > span.begin && place.begin < span.end;
    });
  }

  std::vector<model::Span> places;
  std::set<std::string> params;
};

// From the last to the first, since a param is declared before it is used.
std::string text_for(Needs& needs, const std::vector<patterns::StatementText>& texts) {
  std::vector<std::string_view> kept;
  for (auto each = texts.rbegin(); each != texts.rend(); ++each) {
    const auto uses_it = [&](std::string_view text) {
      return text.find("$" + each->param) != std::string_view::npos;
    };
    if (!each->param.empty() && std::ranges::any_of(kept, uses_it)) needs.params.insert(each->param);
    if (each->is_prologue || needs.params.contains(each->param) || needs.has_place_in(each->span))
      kept.push_back(each->text);
  }
  return fmt::format("{}\n", fmt::join(kept.rbegin(), kept.rend(), "\n"));
}

}  // namespace

std::string name_of(const Statement& statement, const Program& program) {
  const patterns::Producer& first = program.producers[statement.front()];
  return first.kind == patterns::Producer::Kind::kReasoner ? program.reasoners[first.index].name
                                                           : first.result.event;
}

bool reads_knowledge(const Statement& statement, const Job& job) {
  const Program& program = job.program;
  if (!program.ontologies.empty()) return true;
  if (job.knowledge.empty()) return false;
  for (const std::size_t event : logical_events_of(statement, program)) {
    if (reads_knowledge(program.logical_events[event].step.block)) return true;
  }
  const patterns::Producer& first = program.producers[statement.front()];
  if (first.kind == patterns::Producer::Kind::kComplexEvent)
    return std::ranges::any_of(program.complex_events[first.index].steps,
                               [](const patterns::Step& step) { return reads_knowledge(step.block); });
  const patterns::Reasoner& reasoner = program.reasoners[first.index];
  if (reasoner.query)
    return !reasoner.query->static_graphs.empty() ||
           leaves_its_windows({.op = sparql::Pattern::Op::kSelect, .select = {reasoner.query->body.select}});
  return std::ranges::any_of(reasoner.rules->contexts, [](const patterns::RuleContext& context) {
    return std::ranges::count(context.predicates, patterns::Predicate::Origin::kKnowledge,
                              &patterns::Predicate::origin) > 0;
  });
}

const std::optional<std::map<std::string, std::string>>& Excerpts::resources() {
  if (std::exchange(has_resources_, true)) return resources_;
  std::vector<std::string> files = job_.program.ontologies;
  for (const kb::SourceLocation& source : job_.knowledge) {
    if (source.refresh) return resources_;
    files.push_back(source.location);
  }
  std::map<std::string, std::string> found;
  for (const std::string& file : files) {
    const std::string digest = connectors::digest_of_file(file);
    if (digest.empty() || depends_on_its_path(file)) return resources_;
    found[names_[file] = resource_name(digest)] = file;
  }
  return resources_ = std::move(found);
}

std::string Excerpts::knowledge_statements() {
  std::string text;
  for (const kb::SourceLocation& source : job_.knowledge) {
    const bool is_iri = source.name.find(':') != std::string::npos;
    const std::string name = is_iri ? "<" + source.name + "> " : "`" + source.name + "` ";
    text += fmt::format("KNOWLEDGE {}\"{}\"\n", source.name.empty() ? "" : name, names_.at(source.location));
  }
  for (const std::string& ontology : job_.program.ontologies)
    text += fmt::format("ONTOLOGY \"{}\"\n", names_.at(ontology));
  return text;
}

std::optional<Push> Excerpts::cut(std::size_t stream, const std::vector<Statement>& statements,
                                  const std::vector<std::string>& conditions) {
  const Program& program = job_.program;
  if (texts_.empty()) {
    patterns::CompileOptions compiling = compile_options(options_.params, options_.knowledge);
    compiling.resources = options_.resources;
    texts_ = patterns::statement_texts(program, compiling);
  }
  Needs needs;
  // A stream that only a query names has its place in the first such query.
  if (!job_.wordings.streams[stream].empty()) needs.places.push_back(program.streams[stream].span);
  std::vector<std::size_t> producers;
  for (const Statement& statement : statements) {
    needs.add(statement, program);
    producers.insert(producers.end(), statement.begin(), statement.end());
  }
  std::ranges::sort(producers);

  Push push{.reported = producers.size()};
  if (std::ranges::any_of(statements, [&](const Statement& each) { return reads_knowledge(each, job_); })) {
    if (!resources()) return std::nullopt;
    push.text = knowledge_statements();
  }
  push.text += text_for(needs, texts_);
  for (std::size_t number = 0; number < conditions.size(); ++number) {
    push.text += fmt::format(
        "EVENT `pushed filter {}` {{ MATCH `{}` AS e {{ FILTER ({}) }} SELECT true AS passes }}\n",
        number + 1, program.streams[stream].schema.name, conditions[number]);
  }
  for (const auto& param : options_.params) {
    if (needs.params.contains(param.first)) push.params.insert(param);
  }
  return means_the_same(push, stream, producers) ? std::optional(push) : std::nullopt;
}

bool Excerpts::means_the_same(const Push& push, std::size_t stream,
                              const std::vector<std::size_t>& producers) {
  if (!fingerprints_) fingerprints_.emplace(job_.program, job_.wordings);
  model::TermTable terms;
  patterns::Compilation cut;
  try {
    cut = compile_program(options_of(push, {.resources = resources_}), terms);
  } catch (const model::Error&) {
    return false;
  }
  if (cut.has_errors() || cut.program.streams.size() != 1 || cut.program.producers.size() < producers.size())
    return false;
  const Fingerprints fingerprints(cut.program, cut.wordings);
  for (std::size_t at = 0; at < producers.size(); ++at) {
    if (fingerprints.of_producer(at) != fingerprints_->of_producer(producers[at]) ||
        cut.program.producers[at].result.event != job_.program.producers[producers[at]].result.event)
      return false;
  }
  return fingerprints.of_stream(0) == fingerprints_->of_stream(stream);
}

}  // namespace semcep::engine::federation
