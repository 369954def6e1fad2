#include "engine/service/outputs.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "connectors/url.h"
#include "model/state.h"

namespace semcep::engine::service {
namespace {

constexpr const char* kSubscribers = "subscribers";

class RingOutlet final : public connectors::Outlet {
 public:
  RingOutlet(MatchRing& ring, std::shared_ptr<const Revision> revision)
      : ring_(ring), revision_(std::move(revision)) {}

  void send(const connectors::Delivery& delivery) override {
    constexpr std::size_t kMostHeld = 256;
    held_.push_back(std::make_shared<KeptMatch>(KeptMatch{
        std::string(delivery.id), std::string(delivery.event), std::string(delivery.json), revision_}));
    if (held_.size() == kMostHeld) flush();
  }
  void flush() override { ring_.add(held_); }
  void confirm() override { flush(); }

 private:
  MatchRing& ring_;
  std::shared_ptr<const Revision> revision_;
  MatchRing::Matches held_;
};

// The subscribers come first, so that they have a match before a connector is waited for.
using NamedSinks = std::vector<std::pair<std::string, std::unique_ptr<connectors::Sink>>>;

// An output that is new gets the subscribers' state. A sink takes that for another destination's, and goes on
// after what its own has committed; given none, it would pass over as many matches as it had ever sent.
std::string_view part_for(std::string_view name, std::string_view saved) {
  std::string_view of_subscribers;
  for (model::StateReader in(saved); !in.at_end();) {
    const std::string_view owner = in.text();
    const std::string_view part = in.text();
    if (owner == name) return part;
    if (owner == kSubscribers) of_subscribers = part;
  }
  return of_subscribers;
}

class Outputs final : public connectors::Sink {
 public:
  explicit Outputs(NamedSinks sinks) : sinks_(std::move(sinks)) {}

  void write(std::size_t schema, const model::ResultRow& row) override {
    for (const auto& [name, sink] : sinks_) sink->write(schema, row);
  }
  void flush() override {
    for (const auto& [name, sink] : sinks_) sink->flush();
  }
  void finish() override {
    for (const auto& [name, sink] : sinks_) sink->finish();
  }
  void abandon(bool has_begun) override {
    for (const auto& [name, sink] : sinks_) sink->abandon(has_begun);
  }

  bool has_delivered(std::string_view saved) override {
    bool have_all = true;
    for (const auto& [name, sink] : sinks_) have_all &= sink->has_delivered(part_for(name, saved));
    return have_all;
  }
  void resume(std::string_view saved) override {
    for (const auto& [name, sink] : sinks_) sink->resume(part_for(name, saved));
  }
  std::string save() override {
    model::StateWriter out;
    for (const auto& [name, sink] : sinks_) {
      out.text(name);
      out.text(sink->save());
    }
    return out.take();
  }
  void commit() override {
    for (const auto& [name, sink] : sinks_) sink->commit();
  }

 private:
  NamedSinks sinks_;
};

}  // namespace

std::unique_ptr<connectors::Sink> open_outputs(MatchRing& ring, std::shared_ptr<const Revision> revision,
                                               const std::vector<std::string>& urls,
                                               const std::vector<model::ResultSchema>& schemas,
                                               connectors::SinkOptions options,
                                               const model::TermTable& terms) {
  NamedSinks sinks;
  sinks.emplace_back(kSubscribers,
                     connectors::sink_into(std::make_unique<RingOutlet>(ring, std::move(revision)),
                                           kSubscribers, schemas, terms));
  const std::string identity = options.delivery.identity;
  std::map<std::string, int> repeats;
  for (const std::string& url : urls) {
    const std::string shown = connectors::Url(url).shown;
    const int repeat = repeats[shown]++;
    const std::string name = repeat == 0 ? shown : fmt::format("{} {}", shown, repeat);
    // Two producers of one identity would fence each other off.
    options.delivery.identity = fmt::format("{}-{:016x}", identity, XXH3_64bits(name.data(), name.size()));
    options.destination = url;
    sinks.emplace_back(name, connectors::open_sink(schemas, options, terms));
  }
  return std::make_unique<Outputs>(std::move(sinks));
}

}  // namespace semcep::engine::service
