#include "engine/inputs.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "connectors/source.h"
#include "connectors/url.h"
#include "engine/named_source.h"
#include "model/text.h"
#include "patterns/dependencies.h"

namespace semcep::engine {
namespace {

constexpr double kBytesOfEvent = 32;

// As a shell needs it.
std::string as_argument(const std::string& stream, const std::string& location) {
  return fmt::format("{0}{1}={2}{0}", stream.starts_with('<') ? "'" : "", stream, location);
}

std::size_t stream_for(const NamedSource& source, const patterns::Program& program) {
  std::vector<std::string> names;
  std::optional<std::size_t> found;
  for (const std::size_t stream : input_streams(program)) {
    names.push_back(program.streams[stream].schema.name);
    if (source.name.empty() || goes_by(program.streams[stream], source.name)) found = stream;
  }
  if (names.empty()) throw model::UsageError("--input: the program has no stream that reads an input");
  if (source.name.empty() && names.size() > 1) {
    throw model::UsageError(fmt::format("--input {} names no stream, and the program has several: {}",
                                        source.location, fmt::join(names, ", ")),
                            "write --input " + as_argument(names.front(), source.location));
  }
  if (!found) {
    throw model::UsageError(fmt::format("--input: the program has no stream '{}' that reads an input",
                                        model::printable(source.name)),
                            hint_for_name(source.name, names, "its streams"));
  }
  return *found;
}

}  // namespace

bool takes_input(const patterns::Stream& stream) {
  return !stream.producer && !stream.every && stream.members.empty();
}

std::vector<std::size_t> input_streams(const patterns::Program& program) {
  std::vector<std::size_t> streams;
  for (std::size_t stream = 0; stream < program.streams.size(); ++stream) {
    if (takes_input(program.streams[stream])) streams.push_back(stream);
  }
  return streams;
}

std::vector<std::size_t> inputs_read_by(const patterns::Program& program,
                                        const std::vector<std::size_t>& producers) {
  std::vector<bool> is_read(program.streams.size());
  for (const std::size_t producer : producers) {
    for (const patterns::Source& source : patterns::sources_of(program, producer)) {
      for (const std::size_t stream : patterns::streams_of(program, source.stream)) is_read[stream] = true;
    }
  }
  std::vector<std::size_t> streams = input_streams(program);
  std::erase_if(streams, [&](std::size_t stream) { return !is_read[stream]; });
  return streams;
}

bool goes_by(const patterns::Stream& stream, std::string_view name) {
  return name == stream.schema.name || (stream.rdf && name == "<" + stream.rdf->stream_iri + ">");
}

std::vector<std::vector<std::string>> assign_inputs(const Job& job,
                                                    const std::vector<std::string>& arguments) {
  std::vector<std::vector<std::string>> inputs(job.program.streams.size());
  std::size_t from_standard_input = 0;
  for (const std::string& argument : arguments) {
    const NamedSource source = split_name(argument);
    if (source.location.empty()) throw model::UsageError(fmt::format("--input '{}' names no file", argument));
    if (source.location == "-" && ++from_standard_input > 1)
      throw model::UsageError("--input: standard input can be read only once");
    const std::size_t stream = stream_for(source, job.program);
    if (!inputs[stream].empty() && is_live(inputs[stream]) != connectors::is_url(source.location)) {
      throw model::UsageError(
          fmt::format("--input: the stream '{}' has both a live source and a file",
                      job.program.streams[stream].schema.name),
          "replay the file with --checkpoint first, and then go live from that checkpoint");
    }
    inputs[stream].push_back(source.location);
  }
  for (const planner::Test& test : job.demand.tests) {
    const patterns::Stream& stream = job.program.streams[test.stream];
    if (!takes_input(stream) || !inputs[test.stream].empty()) continue;
    throw model::UsageError(
        fmt::format("the stream '{}' has no input", stream.schema.name),
        fmt::format("add --input {}, or --input {} for standard input",
                    as_argument(stream.schema.name, "FILE"), as_argument(stream.schema.name, "-")));
  }
  if (arguments.empty())
    throw model::UsageError("there is no input to move the clock", "declare a STREAM, and add --input FILE");
  return inputs;
}

bool is_live(const std::vector<std::string>& locations) {
  return !locations.empty() && connectors::is_url(locations.front());
}

void refuse_live(const std::vector<std::string>& locations, const std::string& command) {
  if (!is_live(locations)) return;
  throw model::UsageError(fmt::format("{} is a live source, but '{}' reads its input many times",
                                      model::printable(connectors::Url(locations.front()).shown), command),
                          "save its events to a file, and give that");
}

void refuse_pipe(const std::string& location, const std::string& command) {
  std::error_code is_no_file;
  if (location != "-" && !std::filesystem::is_other(location, is_no_file)) return;
  throw model::UsageError(
      fmt::format("{} can be read only once, but '{}' reads its input many times",
                  location == "-" ? "standard input" : model::printable(location), command),
      "save it to a file, and give that");
}

void require_rereadable(const std::vector<std::string>& locations, const std::string& command) {
  refuse_live(locations, command);
  for (const std::string& location : locations) refuse_pipe(location, command);
}

std::optional<std::uint64_t> stored_bytes(const std::vector<std::string>& locations) {
  std::uint64_t bytes = 0;
  for (const std::string& location : locations) {
    for (const std::string& file : connectors::files_of(location)) {
      std::error_code is_no_file;
      bytes += std::filesystem::file_size(file, is_no_file);
      if (is_no_file || file == "-") return std::nullopt;
    }
  }
  return bytes;
}

std::optional<double> expected_events(const std::vector<std::string>& locations) {
  const auto bytes = stored_bytes(locations);
  if (locations.empty() || !bytes) return std::nullopt;
  return static_cast<double>(*bytes) / kBytesOfEvent;
}

}  // namespace semcep::engine
