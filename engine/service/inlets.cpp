#include "engine/service/inlets.h"

#include <algorithm>

#include <fmt/core.h>
#include <xxhash.h>

#include "connectors/live/check_payload.h"

namespace semcep::engine::service {
namespace {

std::string url_of(const Inlet& inlet) {
  return fmt::format("{}://{}", connectors::kPostedScheme, label_of(inlet));
}

}  // namespace

std::string percent_encoded(std::string_view name) {
  std::string encoded;
  for (const char c : name) {
    const bool is_plain =
        model::is_digit(c) || (model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z') || c == '_';
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::string label_of(const InputStream& stream) {
  std::string label = percent_encoded(stream.schema.name);
  // Only an IRI can be longer than a file's name.
  constexpr std::size_t kLongest = 240;
  if (label.size() <= kLongest) return label;
  const XXH128_hash_t hash = XXH3_128bits(label.data(), label.size());
  return fmt::format("iri-{:016x}{:016x}", hash.high64, hash.low64);
}

Inlets::Inlets(std::vector<InputStream> streams, const Inlets& before,
               const connectors::JournalOptions& journals) {
  for (InputStream& stream : streams) {
    Inlet& inlet = inlets_.emplace_back(Inlet{std::move(stream)});
    if (!inlet.urls.empty()) continue;
    if (const Inlet* earlier = before.find(inlet.schema.name)) {
      inlet.queue = earlier->queue;
    } else {
      connectors::JournalOptions options = journals;
      options.folder += "/" + label_of(inlet);
      inlet.queue = std::make_shared<Queue>(std::move(options));
    }
    inlet.urls = {url_of(inlet)};
  }
}

const Inlet* Inlets::find(std::string_view stream) const {
  const auto found =
      std::ranges::find_if(inlets_, [&](const Inlet& inlet) { return inlet.schema.name == stream; });
  return found == inlets_.end() ? nullptr : &*found;
}

std::vector<std::string> Inlets::inputs() const {
  std::vector<std::string> inputs;
  for (const Inlet& inlet : inlets_) {
    for (const std::string& url : inlet.urls) inputs.push_back(inlet.schema.name + "=" + url);
  }
  return inputs;
}

std::unique_ptr<connectors::Transport> Inlets::open(const connectors::Url& url,
                                                    connectors::TransportOptions options) const {
  for (const Inlet& inlet : inlets_) {
    if (inlet.queue && url.written == url_of(inlet)) return inlet.queue->journal.read(options);
  }
  return connectors::open_transport(url, std::move(options));
}

void Inlets::retire(const Inlets& next) const {
  for (const Inlet& inlet : inlets_) {
    if (inlet.queue && next.find(inlet.schema.name) == nullptr) inlet.queue->is_retired = true;
  }
}

void Inlets::sweep(const std::filesystem::path& folder) const {
  std::error_code stays;  // and does no harm
  for (const std::filesystem::path& queue : std::filesystem::directory_iterator(folder, stays)) {
    if (std::ranges::count(inlets_, queue.filename().native(), label_of) == 0)
      std::filesystem::remove_all(queue, stays);
  }
}

}  // namespace semcep::engine::service
