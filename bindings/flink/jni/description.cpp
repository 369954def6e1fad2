#include "bindings/flink/jni/description.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "connectors/url_options.h"
#include "engine/inputs.h"
#include "engine/named_source.h"
#include "engine/shard/layout.h"
#include "patterns/rules.h"

namespace semcep::jni {
namespace {

// The tasks have a working directory of their own.
std::string with_absolute_path(const std::string& knowledge) {
  const auto [name, location] = engine::split_name(knowledge);
  if (location.empty() || connectors::is_url(location)) return knowledge;
  return (name.empty() ? "" : name + "=") + std::filesystem::absolute(location).string();
}

void describe_streams(const engine::Job& job, const engine::RunOptions& options, std::vector<Row>& rows) {
  std::vector<std::vector<std::string>> inputs(job.program.streams.size());
  if (!options.inputs.empty()) inputs = engine::assign_inputs(job, options.inputs);
  for (std::size_t number = 0; number < inputs.size(); ++number) {
    const patterns::Stream& stream = job.program.streams[number];
    if (!engine::takes_input(stream)) continue;
    rows.push_back({"stream", stream.schema.name, stream.rdf ? "rdf" : ""});
    for (std::size_t at = 0; at < stream.schema.attributes.size(); ++at) {
      const model::Attribute& attribute = stream.schema.attributes[at];
      if (!attribute.computed)
        rows.push_back({"attribute", attribute.name, at == stream.schema.time_attribute ? "time" : ""});
    }
    for (const std::string& location : inputs[number]) rows.push_back({"location", location});
  }
}

void describe_branches(const engine::Job& job, std::vector<Row>& rows) {
  for (const engine::shard::Branch& branch : engine::shard::branches_of(job)) {
    rows.push_back({"branch"});
    for (const std::string& attribute : branch.key) rows.push_back({"key", attribute});
    for (const model::ResultSchema& output : job.schemas()) {
      if (std::ranges::count(branch.emit, output.event) > 0) rows.push_back({"output", output.event});
    }
    for (const auto& feed : branch.feeds)
      rows.push_back({"reads", job.program.streams[feed.stream].schema.name});
  }
}

}  // namespace

std::vector<Row> describe_program(const engine::RunOptions& options) {
  const engine::Job job(options);
  if (!patterns::writers_of(job.program).empty()) {
    throw model::UsageError(
        "on Flink, rules cannot change a store: each machine has its own, and a task may move",
        "keep stored facts in the block instead, or use 'semcep run'");
  }
  std::vector<Row> rows;
  describe_streams(job, options, rows);
  describe_branches(job, rows);
  for (const std::string& source : options.knowledge) rows.push_back({"kb", with_absolute_path(source)});
  return rows;
}

std::vector<Row> describe_kafka_url(const std::string& text) {
  const connectors::Url url(text);
  connectors::UrlOptions options(url);
  std::vector<Row> rows{{"url", url.shown, url.hosts, url.path, url.user, url.password}};
  std::set<std::string> names;
  for (const auto& [name, value] : url.options) {
    const bool is_elsewhere = name.ends_with("-file") || name.ends_with("-env");
    names.insert(is_elsewhere ? name.substr(0, name.rfind('-')) : name);
  }
  for (const std::string& name : names) rows.push_back({"option", name, options.secret(name)});
  return rows;
}

}  // namespace semcep::jni
