#include "connectors/live/live_inputs.h"

#include <algorithm>
#include <exception>

#include <fmt/core.h>
#include <xxhash.h>

#include "connectors/live/check_payload.h"
#include "connectors/live/doorbell.h"
#include "connectors/live/saved_feeds.h"
#include "connectors/live/sequencer.h"
#include "connectors/wall_clock.h"
#include "model/diagnostic.h"

namespace semcep::connectors {
namespace {

using model::EventBatch;
using model::Time;

constexpr model::Duration kLongestDrain = model::kSecond;

bool has_ended(const LiveFeed& feed) {
  return std::ranges::all_of(feed.sources, [](const LiveSource& source) {
    return source.has_ended &&
           std::ranges::all_of(source.lanes, [](const auto& lane) { return lane->held.empty(); });
  });
}

}  // namespace

class LiveInputs::Implementation {
 public:
  Implementation(const std::vector<LiveStream>& streams, LiveOptions options, std::string_view saved,
                 model::TermTable& terms)
      : options_(std::move(options)), terms_(terms) {
    if (!options_.wall_clock) options_.wall_clock = wall_clock;
    for (const LiveStream& stream : streams) {
      LiveFeed& feed = feeds_.streams.emplace_back(LiveFeed{stream.schema, make_decoder(stream, terms)});
      feed.ready.columns.resize(stream.schema->attributes.size());
      for (const std::string& text : stream.urls) {
        const Url url(text);
        feed.sources.push_back({.shown = url.shown,
                                .number = feed.sources_ever++,
                                .has_many_senders = url.scheme == kPostedScheme});
      }
    }
    if (!saved.empty()) restore_feeds(feeds_, saved, options_.wall_clock(), terms);
    for (std::size_t stream = 0; stream < streams.size(); ++stream) {
      for (std::size_t source = 0; source < streams[stream].urls.size(); ++source)
        connect(feeds_.streams[stream], source, Url(streams[stream].urls[source]));
      tell_of_new_sources(feeds_.streams[stream]);
    }
  }

  bool read(std::size_t stream, EventBatch& batch) {
    LiveFeed& feed = feeds_.streams[stream];
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::nanoseconds(options_.longest_wait);
    while (!has_news(stream) && !has_halted_) {
      const bool has_taken = advance();
      if (has_news(stream)) break;
      if (failure_) std::rethrow_exception(failure_);
      if (has_ended(feed) && !drain_until_) {
        give(stream, batch);
        return false;
      }
      if (std::chrono::steady_clock::now() >= deadline) break;
      if (has_taken || drain_until_) continue;
      if (options_.reading.before_waiting) options_.reading.before_waiting();
      doorbell_.wait_until(deadline);
    }
    give(stream, batch);
    return true;
  }

  void mark(std::size_t stream, model::LiveTerms& live) {
    LiveFeed& feed = feeds_.streams[stream];
    feed.ready.mark(live);
    for (LiveSource& source : feed.sources) {
      for (const auto& lane : source.lanes) lane->held.mark(live);
    }
  }

  void drain() {
    drain_until_ = model::shifted(options_.wall_clock(), kLongestDrain);
    sequencer_.run_dry();
  }

  [[nodiscard]] bool is_drained() const {
    for (std::size_t stream = 0; stream < feeds_.streams.size(); ++stream) {
      if (has_news(stream)) return false;
    }
    return has_halted_;
  }

  std::string save() {
    if (failure_) std::rethrow_exception(failure_);
    return save_feeds(feeds_, options_.wall_clock(), terms_);
  }

  void commit() {
    for (LiveFeed& feed : feeds_.streams) {
      for (LiveSource& source : feed.sources) {
        if (source.transport) source.transport->commit();
      }
    }
  }

 private:
  void connect(LiveFeed& feed, std::size_t index, const Url& url) {
    LiveSource& source = feed.sources[index];
    TransportOptions options{.position = source.position,
                             .notify = [this](const std::string& note) { doorbell_.leave_note(note); },
                             .wake = [this] { doorbell_.ring(); }};
    if (!options_.folder.empty()) {
      const auto first = feed.sources.begin();
      const auto alike = std::ranges::count(first, first + index, source.shown, &LiveSource::shown);
      const std::string name = fmt::format("{} {} {}", feed.schema->name, source.shown, alike);
      options.folder =
          fmt::format("{}/source-{:016x}", options_.folder, XXH3_64bits(name.data(), name.size()));
    }
    source.transport = options_.open_transport(url, std::move(options));
  }

  // The same source may have been spelled another way.
  void tell_of_new_sources(const LiveFeed& feed) const {
    const auto former =
        std::ranges::find_if(feed.sources, [](const LiveSource& each) { return !each.transport; });
    for (const LiveSource& source : feed.sources) {
      if (source.is_restored || former == feed.sources.end()) continue;
      tell({fmt::format("{}: note: this is read as a new source; the checkpoint's position is for {}",
                        source.shown, former->shown)});
    }
  }

  [[nodiscard]] bool has_news(std::size_t stream) const {
    const LiveFeed& feed = feeds_.streams[stream];
    return feed.ready.size() != 0 || feeds_.clock_of(stream) != feed.given_clock;
  }

  void end_sources() {
    for (LiveFeed& feed : feeds_.streams) {
      for (LiveSource& source : feed.sources) source.has_ended = true;
    }
  }

  void halt() {
    has_halted_ = true;
    for (const LiveFeed& feed : feeds_.streams) {
      for (const LiveSource& source : feed.sources) {
        if (!source.has_ended)
          tell({source.shown + ": note: stopping with a backlog, which is not detected"});
      }
    }
  }

  // False if no message came.
  bool advance() {
    tell(doorbell_.answer());
    const Time now = options_.wall_clock();
    bool has_taken = false;
    try {
      has_taken = !failure_ && sequencer_.take(now);
    } catch (const model::DataError&) {
      failure_ = std::current_exception();
      tell(doorbell_.answer());
      // A run that can be resumed leaves the held events for then.
      if (options_.folder.empty()) end_sources();
    }
    sequencer_.release();
    sequencer_.blame(now);
    if (drain_until_ && !failure_ && (now >= *drain_until_ || std::ranges::all_of(feeds_.streams, has_ended)))
      halt();
    return has_taken;
  }

  void tell(const std::vector<std::string>& notes) const {
    if (options_.reading.notify) std::ranges::for_each(notes, options_.reading.notify);
  }

  void give(std::size_t stream, EventBatch& batch) {
    LiveFeed& feed = feeds_.streams[stream];
    const std::size_t size = feed.ready.size();
    const std::size_t end = std::min(size, feed.given + options_.reading.batch_size);
    batch.columns.resize(feed.ready.columns.size());
    batch.resize(0);
    if (feed.given == 0 && end == size) {
      std::swap(batch, feed.ready);
    } else {
      batch.append(feed.ready, feed.given, end);
    }
    feed.given = end == size ? 0 : end;
    if (end == size) feed.ready.resize(0);
    batch.clock = feed.given_clock = end == size ? feeds_.clock_of(stream) : batch.times.back();
  }

  LiveOptions options_;
  model::TermTable& terms_;
  Doorbell doorbell_;  // outlives the transports
  LiveFeeds feeds_{options_};
  Sequencer sequencer_{feeds_, options_};
  std::exception_ptr failure_;
  std::optional<Time> drain_until_;  // by the wall clock
  bool has_halted_ = false;
};

LiveInputs::LiveInputs(const std::vector<LiveStream>& streams, LiveOptions options, std::string_view saved,
                       model::TermTable& terms)
    : implementation_(std::make_unique<Implementation>(streams, std::move(options), saved, terms)) {}

LiveInputs::~LiveInputs() = default;

std::unique_ptr<EventSource> LiveInputs::source(std::size_t stream) {
  class Source final : public EventSource {
   public:
    Source(Implementation& inputs, std::size_t stream) : inputs_(inputs), stream_(stream) {}

    bool read(EventBatch& batch) override { return inputs_.read(stream_, batch); }
    void mark(model::LiveTerms& live) override { inputs_.mark(stream_, live); }

   private:
    Implementation& inputs_;
    std::size_t stream_;
  };
  return std::make_unique<Source>(*implementation_, stream);
}

void LiveInputs::drain() { implementation_->drain(); }
bool LiveInputs::is_drained() const { return implementation_->is_drained(); }
std::string LiveInputs::save() { return implementation_->save(); }
void LiveInputs::commit() { implementation_->commit(); }

}  // namespace semcep::connectors
