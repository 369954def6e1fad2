#include "engine/service/setup.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "connectors/live/decoder.h"
#include "engine/inputs.h"
#include "engine/named_source.h"
#include "kb/location.h"
#include "patterns/compile.h"
#include "patterns/rules.h"

namespace semcep::engine::service {
namespace {

constexpr std::string_view kPlaceholder = "{program}";

NamedSource resource_of(const std::string& argument) {
  NamedSource resource = split_name(argument);
  if (kb::is_endpoint(resource.location)) {
    if (!resource.name.empty()) return resource;
    throw model::UsageError("--resource: an endpoint needs a name", "write --resource NAME=URL");
  }
  if (std::error_code unknown; !std::filesystem::exists(resource.location, unknown))
    throw model::UsageError("--resource: there is no file " + model::printable(resource.location));
  const std::filesystem::path path = resource.location;
  if (resource.name.empty()) resource.name = (path.has_filename() ? path : path.parent_path()).filename();
  return resource;
}

NamedSource connector_of(const std::string& flag, const std::string& argument, const std::string& hint) {
  NamedSource connector = split_name(argument);
  if (!connectors::is_url(connector.location))
    throw model::UsageError(flag + ": '" + model::printable(connector.location) + "' is no connector's URL",
                            hint);
  return connector;
}

std::vector<std::string> for_program(std::vector<std::string> urls, const std::string& name) {
  for (std::string& url : urls) {
    for (std::size_t at = 0; (at = url.find(kPlaceholder, at)) != std::string::npos; at += name.size())
      url.replace(at, kPlaceholder.size(), name);
  }
  return urls;
}

std::vector<std::string> names_of(const auto& map) {
  std::vector<std::string> names;
  for (const auto& entry : map) {
    if (!entry.first.empty()) names.push_back(entry.first);
  }
  return names;
}

Finding::Place place_of(const model::SourceFiles& files, std::uint32_t file, std::uint32_t offset) {
  const std::string place = files.place({file, offset, offset}).substr(files.name(file).size() + 1);
  return {std::stoul(place), std::stoul(place.substr(place.find(':') + 1))};
}

Finding finding_of(const model::Diagnostic& diagnostic, const model::SourceFiles& files) {
  const model::Span span = diagnostic.span;
  return {diagnostic.severity == model::Severity::kError,
          diagnostic.message,
          diagnostic.hint,
          span.file == 0 ? "" : std::filesystem::path(files.name(span.file)).filename().string(),
          place_of(files, span.file, span.begin),
          place_of(files, span.file, std::max(span.begin, span.end))};
}

}  // namespace

const Finding* Checked::first_error() const {
  const auto found = std::ranges::find(findings, true, &Finding::is_error);
  return found == findings.end() ? nullptr : &*found;
}

Setup::Setup(ServiceOptions options) : options_(std::move(options)) {
  for (const std::string& argument : options_.resources) {
    const NamedSource resource = resource_of(argument);
    if (!resources_.emplace(resource.name, resource.location).second) {
      throw model::UsageError("--resource: two are named '" + model::printable(resource.name) + "'",
                              "write --resource NAME=SOURCE");
    }
  }
  for (const std::string& argument : options_.inputs) {
    const NamedSource input =
        connector_of("--input", argument, "post the file's events, or write follow:FILE");
    if (input.name.empty()) throw model::UsageError("--input names no stream", "write --input STREAM=URL");
    inputs_[input.name].push_back(input.location);
  }
  for (const std::string& argument : options_.outputs) {
    const NamedSource output = connector_of("--output", argument, "for a file of matches, use 'semcep run'");
    outputs_[output.name].push_back(output.location);
  }
}

Offer Setup::offer() const {
  const std::vector<std::string> services = names_in(options_.run.knowledge);
  return {names_of(resources_), services, services.size() < options_.run.knowledge.size(), names_of(inputs_),
          names_of(outputs_)};
}

RunOptions Setup::run_options(const std::string& name, const Revision& revision) const {
  RunOptions run = options_.run;
  run.program = revision.file.empty() ? name : revision.file;
  run.program_text = revision.definition.text;
  if (revision.file.empty()) run.resources = resources_;
  run.may_emit_nothing = !revision.file.empty() && !options_.published.empty();
  run.params = revision.definition.params;
  if (revision.definition.max_delay) run.max_delay = revision.definition.max_delay;
  run.notify = [](const std::string&) {};
  return run;
}

std::vector<std::string> Setup::outputs_of(const std::string& name, const Definition& definition) const {
  std::vector<std::string> chosen;
  for (const auto& [output, urls] : outputs_) {
    if (output.empty() || std::ranges::count(definition.outputs, output) > 0)
      chosen.insert(chosen.end(), urls.begin(), urls.end());
  }
  return for_program(std::move(chosen), name);
}

void Setup::check_names(const Definition& definition, Checked& checked) const {
  const std::vector<std::string> outputs = names_of(outputs_);
  for (const std::string& output : definition.outputs) {
    if (std::ranges::count(outputs, output) > 0) continue;
    checked.findings.push_back({.message = "this service has no output '" + model::printable(output) + "'",
                                .hint = hint_for_name(output, outputs, "its outputs")});
  }
  // In `stream=URL`, such a name would be taken for a part of the location. Percent-encoded, it also names a
  // folder.
  constexpr std::size_t kLongestName = 80;
  for (const InputStream& stream : checked.streams) {
    const std::string& name = stream.schema.name;
    if (stream.has_iri(name)) continue;
    if (name.empty() || name.size() > kLongestName || name.find_first_of("=/:") != std::string::npos) {
      checked.findings.push_back(
          {.message = "the stream '" + model::printable(name) + "' cannot be given events",
           .hint = "choose a name of up to 80 bytes, without '=', '/' and ':'"});
    }
  }
}

Checked Setup::check(const std::string& name, const Revision& revision) const {
  const RunOptions run = run_options(name, revision);
  Checked checked;
  try {
    model::TermTable terms;
    const patterns::Compilation compilation = compile_program(run, terms);
    for (const model::Diagnostic& diagnostic : compilation.diagnostics)
      checked.findings.push_back(finding_of(diagnostic, compilation.program.files));
    if (compilation.has_errors()) return checked;

    const Job job(run);
    if (!run.writes_stores && !patterns::writers_of(job.program).empty())
      throw model::UsageError("these rules change a store, which this service does not allow",
                              "its operator can allow it with --writable-stores");
    for (const patterns::Stream& declared : job.program.streams) {
      if (!takes_input(declared)) continue;
      InputStream& stream = checked.streams.emplace_back(InputStream{declared.schema});
      if (declared.rdf) stream.graphs = {declared.rdf->stream_iri, declared.rdf->time_property};
      connectors::make_decoder({.schema = &stream.schema, .graphs = stream.graphs},
                               terms);  // knows FORMAT and ZONE
      for (const auto& [input, urls] : inputs_) {
        if (stream.goes_by(input))
          std::ranges::copy(for_program(urls, name), std::back_inserter(stream.urls));
      }
    }
    if (checked.streams.empty())
      throw model::UsageError("no stream takes events, so nothing moves the clock",
                              "declare a STREAM without EVERY");
    check_names(revision.definition, checked);
  } catch (const model::Error& error) {
    const Refusal split = refusal_for(Refusal::Kind::kUnfit, error.what());
    checked.findings.push_back({.message = split.what(), .hint = split.hint});
  }
  return checked;
}

}  // namespace semcep::engine::service
