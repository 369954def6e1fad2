#include "engine/job.h"

#include <algorithm>

#include <fmt/format.h>

#include "connectors/url.h"
#include "engine/compile_options.h"
#include "engine/named_source.h"
#include "engine/progress.h"
#include "model/text.h"
#include "patterns/dependencies.h"
#include "patterns/query.h"
#include "patterns/rules.h"

namespace semcep::engine {
namespace {

using patterns::Program;

Program compile(const RunOptions& options, model::TermTable& terms, patterns::Wordings& wordings) {
  patterns::Compilation compilation = compile_program(options, terms);
  if (compilation.has_errors()) throw model::ProgramError(compilation.render_diagnostics());
  if (!compilation.diagnostics.empty() && options.notify) options.notify(compilation.render_diagnostics());
  wordings = std::move(compilation.wordings);
  return std::move(compilation.program);
}

kb::Ontology ontology_of(const Program& program, const RunOptions& options, model::TermTable& terms) {
  if (program.ontologies.empty()) return {};
  kb::Ontology ontology = kb::read_ontology(program.ontologies, terms);
  if (options.notify) std::ranges::for_each(ontology.warnings, options.notify);
  return ontology;
}

std::vector<std::size_t> choose_emitted(const Program& program, const RunOptions& options) {
  std::vector<std::string> names;
  std::vector<std::size_t> emitted;
  for (const patterns::Producer& producer : program.producers) {
    const std::size_t number = &producer - program.producers.data();
    if (!patterns::is_shown(program, number)) continue;
    if (options.emit.empty() || std::ranges::count(options.emit, producer.result.event) > 0)
      emitted.push_back(number);
    names.push_back(producer.result.event);
  }
  for (const std::string& name : options.emit) {
    if (std::ranges::count(names, name) > 0) continue;
    if (std::ranges::count(program.logical_events, name, &patterns::LogicalEvent::name) > 0) {
      throw model::UsageError(
          fmt::format("--emit: '{}' is a logical event, and only complex events are reported", name),
          fmt::format("add a statement such as: EVENT Seen {{ MATCH {} }}", name));
    }
    throw model::UsageError(
        fmt::format("--emit: the program has no complex event '{}'", model::printable(name)),
        hint_for_name(name, names, "its complex events"));
  }
  if (emitted.empty() && !options.may_emit_nothing && patterns::writers_of(program).empty()) {
    throw model::UsageError(
        fmt::format("{}: the program has no complex event, so there is nothing to detect", options.program),
        program.reasoners.empty() ? "add a statement such as: EVENT Name { MATCH ... }"
                                  : "add #show p/n. to its rules");
  }
  return emitted;
}

std::vector<std::size_t> producers_to_run(const Program& program, std::vector<std::size_t> emitted) {
  std::ranges::copy(patterns::writers_of(program), std::back_inserter(emitted));
  return patterns::with_their_sources(program, emitted);
}

bool needs_default_knowledge(const patterns::Reasoner& reasoner) {
  if (reasoner.query) return reasoner.query->needs_default_knowledge;
  return std::ranges::any_of(reasoner.rules->contexts, [](const patterns::RuleContext& context) {
    return std::ranges::any_of(context.predicates, [](const patterns::Predicate& each) {
      return each.origin == patterns::Predicate::Origin::kKnowledge && each.other.empty();
    });
  });
}

// What --kb gives replaces the program's sources of the same name, and takes over their REFRESH.
std::vector<kb::SourceLocation> choose_knowledge(const Program& program,
                                                 const std::vector<std::string>& arguments) {
  std::vector<kb::SourceLocation> given;
  for (const std::string& argument : arguments) {
    auto [name, location] = split_name(argument);
    if (name.starts_with('<')) name = name.substr(1, name.size() - 2);
    const auto replaced = std::ranges::find(program.knowledge, name, &patterns::KnowledgeSource::name);
    given.push_back({std::move(name), std::move(location),
                     replaced == program.knowledge.end() ? std::nullopt : replaced->refresh});
  }
  std::vector<kb::SourceLocation> sources = given;
  for (const patterns::KnowledgeSource& source : program.knowledge) {
    if (std::ranges::count(given, source.name, &kb::SourceLocation::name) == 0)
      sources.push_back({source.name, source.location, source.refresh});
  }
  return sources;
}

[[noreturn]] void fail_without_knowledge(const std::string& user) {
  throw model::UsageError(fmt::format("{} reads the knowledge, but there is none", user),
                          "give it with --kb FILE, or with KNOWLEDGE \"file\" in the program");
}

void require_default_graph(const Program& program, const planner::Demand& demand,
                           const std::vector<kb::SourceLocation>& knowledge) {
  if (std::ranges::count(knowledge, "", &kb::SourceLocation::name) > 0) return;
  for (const planner::ReasonerDemand& wanted : demand.reasoners) {
    const patterns::Reasoner& reasoner = program.reasoners[wanted.reasoner];
    if (needs_default_knowledge(reasoner)) fail_without_knowledge(reasoner.name);
  }
  if (!demand.graph_uses.empty()) return;
  for (const planner::Group& group : demand.groups) {
    for (const planner::Block& block : group.blocks) {
      if (!block.subgraphs.empty()) fail_without_knowledge(block.users.front());
    }
  }
}

// `IRI=SOURCE` would pass for a URL, and its host would be called.
void refuse_bare_iris(const Program& program, const RunOptions& options, const model::TermTable& terms) {
  std::vector<std::string> iris;
  for (const patterns::Stream& stream : program.streams) {
    if (stream.rdf && stream.rdf->stream_iri.find(':') != std::string::npos)
      iris.push_back(stream.rdf->stream_iri);
  }
  for (const patterns::Reasoner& statement : program.reasoners) {
    if (!statement.query) continue;
    for (const sparql::Node& graph : statement.query->static_graphs)
      iris.emplace_back(terms.text(graph.constant));
  }
  for (const std::string& iri : iris) {
    const auto is_bare = [&](const std::string& argument) { return argument.starts_with(iri + "="); };
    if (std::ranges::none_of(options.inputs, is_bare) && std::ranges::none_of(options.knowledge, is_bare))
      continue;
    throw model::UsageError("an IRI that names a source is written in <>",
                            fmt::format("write '<{}>=SOURCE'", model::printable(iri, 400)));
  }
}

}  // namespace

patterns::Compilation compile_program(const RunOptions& options, model::TermTable& terms) {
  patterns::CompileOptions compiling = compile_options(options.params, options.knowledge);
  compiling.resources = options.resources;
  return options.program_text
             ? patterns::compile_text(*options.program_text, options.program, compiling, terms)
             : patterns::compile_file(options.program, compiling, terms);
}

Job::Job(const RunOptions& options)
    : program(compile(options, terms, wordings)),
      ontology(ontology_of(program, options, terms)),
      emitted(choose_emitted(program, options)),
      demand(planner::demand_of(program, producers_to_run(program, emitted), ontology.rules, terms)),
      knowledge(choose_knowledge(program, options.knowledge)) {
  refuse_bare_iris(program, options, terms);
  if (program.ontologies.empty()) require_default_graph(program, demand, knowledge);
}

std::vector<model::ResultSchema> Job::schemas() const {
  std::vector<model::ResultSchema> schemas;
  schemas.reserve(emitted.size());
  for (const std::size_t event : emitted) schemas.push_back(program.producers[event].result);
  return schemas;
}

std::string hint_for_name(const std::string& name, const std::vector<std::string>& known,
                          std::string_view what) {
  if (const auto near = model::closest_name(name, known)) return fmt::format("did you mean '{}'?", *near);
  return known.empty() ? "" : model::printable(fmt::format("{} are {}", what, fmt::join(known, ", ")), 400);
}

kb::KnowledgeOptions knowledge_options(const Job& job, const RunOptions& options) {
  kb::KnowledgeOptions asking{
      .notify = options.notify, .stop = options.stop, .writes_stores = options.writes_stores};
  if (!job.program.ontologies.empty()) asking.ontology = &job.ontology;
  if (options.on_progress) {
    asking.on_load = [show = options.on_progress](const kb::LoadProgress* now) {
      show(now != nullptr ? std::optional(progress_of(*now)) : std::nullopt);
    };
  }
  const auto is_url = [](const std::string& input) { return connectors::is_url(split_name(input).location); };
  if (options.kb_on_error.empty()) {
    asking.on_error = std::ranges::any_of(options.inputs, is_url) ? kb::OnError::kWait : kb::OnError::kStop;
  } else if (options.kb_on_error == "wait") {
    asking.on_error = kb::OnError::kWait;
  } else if (options.kb_on_error == "stale") {
    asking.on_error = kb::OnError::kStale;
  } else if (options.kb_on_error != "stop") {
    throw model::UsageError("--kb-on-error cannot be '" + options.kb_on_error + "'",
                            "choose stop, wait or stale");
  }
  return asking;
}

}  // namespace semcep::engine
