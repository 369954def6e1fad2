#include "engine/service/publications.h"

#include <algorithm>

#include "connectors/network/digest.h"
#include "engine/federation/excerpts.h"
#include "engine/named_source.h"
#include "engine/service/inlets.h"
#include "model/text.h"

namespace semcep::engine::service {
namespace {

// Each has a thread, and may have its own copy of the knowledge.
constexpr std::size_t kMostPushes = 64;

}  // namespace

void Publications::add(const std::string& program, const InputStream& stream,
                       const std::filesystem::path& folder) {
  all_.push_back({program, stream,
                  std::make_shared<StreamLog>(folder / label_of(stream), stream.schema,
                                              setup_.options().retained_size)});
}

std::vector<std::shared_ptr<StreamLog>> Publications::logs_of(const std::string& program) const {
  std::vector<std::shared_ptr<StreamLog>> logs;
  for (const Publication& each : all_) {
    if (each.program == program) logs.push_back(each.log);
  }
  return logs;
}

std::string Publications::digest_of(const std::string& location) const {
  std::error_code is_no_file;
  const Stamp stamp{std::filesystem::last_write_time(location, is_no_file),
                    std::filesystem::file_size(location, is_no_file)};
  if (is_no_file) return {};
  const std::lock_guard lock(hashing_);
  auto& [known, digest] = digests_[location];
  if (std::exchange(known, stamp) != stamp || digest.empty()) digest = connectors::digest_of_file(location);
  return digest;
}

std::vector<Publications::File> Publications::files() const {
  std::vector<File> files;
  for (const std::string& argument : setup_.options().run.knowledge) {
    const NamedSource source = split_name(argument);
    files.push_back({source.name, digest_of(source.location), source.location});
  }
  for (const auto& [name, location] : setup_.resources())
    files.push_back({name, digest_of(location), location});
  std::erase_if(files, [](const File& file) { return file.digest.empty(); });
  return files;
}

std::shared_ptr<Feed> Publications::subscribe(const std::string& stream, std::string_view request) {
  const auto found =
      std::ranges::find_if(all_, [&](const Publication& each) { return each.stream.goes_by(stream); });
  if (found == all_.end()) {
    std::vector<std::string> names;
    names.reserve(all_.size());
    for (const Publication& each : all_) names.push_back(each.stream.schema.name);
    throw Refusal(Refusal::Kind::kUnknown, "the node publishes no stream '" + model::printable(stream) + "'",
                  names.empty() ? "its operator can do so with --publish"
                                : hint_for_name(stream, names, "its streams"));
  }
  federation::Request asked;
  try {
    asked = federation::decode_request(request);
  } catch (const model::DataError&) {
    throw Refusal(Refusal::Kind::kMalformed, "this is no subscription that the node can read",
                  "a newer semcep may have made it");
  }
  Feed::Host host{accepts_, {.max_memory = setup_.options().run.max_memory, .stop = &is_closed_}};
  if (asked.push) {
    const bool has_room = ++pushes_ <= kMostPushes;
    host.room = {this, [](Publications* self) { --self->pushes_; }};
    if (!has_room) host.room.reset();
    host.options.resources.emplace();
    if (asked.push->reported > 0 && accepts_ == federation::PushLevel::kStatements) {
      for (const File& file : files())
        (*host.options.resources)[federation::resource_name(file.digest)] = file.location;
    }
  }
  return std::make_shared<Feed>(*found->log, std::move(asked), std::move(host));
}

void Publications::close() {
  is_closed_ = true;
  for (const Publication& each : all_) each.log->close();
}

}  // namespace semcep::engine::service
