// LiveInputs on transports and a wall clock that the test holds.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "connectors/live/live_inputs.h"
#include "model/packed_graph.h"
#include "model/state.h"

namespace semcep::tests {

using Lines = std::vector<std::string>;

inline constexpr model::Time kStart = 1'800'000'000 * model::kSecond;

struct Sent {
  std::string payload;
  std::string key;
  model::Time arrival = 0;
};

struct Topic {
  std::deque<std::deque<Sent>> partitions{1};
  bool is_connected = true;
  bool gives_lines = false;
  std::size_t taken = 0;
};

class FakeTransport final : public connectors::Transport {
 public:
  FakeTransport(Topic& topic, const std::string& position) : topic_(topic) {
    for (model::StateReader in(position); !in.at_end();) next_.push_back(in.number());
  }

  std::size_t partitions() override {
    next_.resize(topic_.partitions.size());
    return next_.size();
  }
  [[nodiscard]] std::string name_of(std::size_t partition) const override {
    return std::to_string(partition);
  }
  [[nodiscard]] bool gives_lines() const override { return topic_.gives_lines; }
  void take(std::size_t partition, std::size_t most, std::vector<connectors::Message>& messages) override {
    messages.clear();
    for (std::size_t& next = next_[partition];
         topic_.is_connected && next < topic_.partitions[partition].size() && messages.size() < most;
         ++next) {
      const Sent& sent = topic_.partitions[partition][next];
      messages.push_back({sent.payload, "topic", sent.key, next, sent.arrival});
    }
    topic_.taken += messages.size();
  }
  bool is_caught_up(std::size_t partition) override {
    return topic_.is_connected && next_[partition] == topic_.partitions[partition].size();
  }
  std::string position() override {
    model::StateWriter out;
    for (const std::size_t next : next_) out.number(next);
    return out.take();
  }

 private:
  Topic& topic_;
  std::vector<std::size_t> next_;
};

// Stream i reads the topic "i". Events are spelled as their values, joined with `|`, and times as seconds.
struct Rig {
  explicit Rig(std::vector<model::Schema> declared) : schemas(std::move(declared)), topics(schemas.size()) {
    options.max_delay = 0;
    options.longest_wait = 0;
    options.wall_clock = [this] { return now; };
    options.open_transport = [this](const connectors::Url& url, const connectors::TransportOptions& own) {
      return std::make_unique<FakeTransport>(topics.at(std::stoul(url.hosts)), own.position);
    };
    options.reading.skip_rejects = true;
    options.reading.notify = [this](const std::string& note) { notes.push_back(note); };
    options.reading.on_reject = [this](const model::Reject& reject) {
      rejects.push_back(std::to_string(reject.line) + ": " + reject.reason);
      hints.push_back(reject.hint);
    };
  }

  void send(std::string payload, std::size_t partition = 0, std::size_t stream = 0, std::string key = {}) {
    topics[stream].partitions[partition].push_back({std::move(payload), std::move(key), now});
  }

  // Also after a stop, from what is saved then.
  void start() {
    const std::string saved = inputs ? inputs->save() : "";
    inputs.reset();
    has_read.clear();
    terms = std::make_unique<model::TermTable>();
    std::vector<connectors::LiveStream> streams;
    for (const model::Schema& schema : schemas) {
      streams.push_back({&schema, {"fake://" + std::to_string(streams.size())}});
      if (schema.name == "graphs") streams.back().graphs = {"http://e/", "http://e/at"};
    }
    inputs = std::make_unique<connectors::LiveInputs>(streams, options, saved, *terms);
    clocks.resize(schemas.size(), model::kDawn);
    by_stream.resize(schemas.size());
  }

  // False if nothing came of it.
  bool read(std::size_t stream) {
    if (!inputs) start();
    const auto count = [&] { return topics[0].taken + topics.back().taken + by_stream[stream].size(); };
    const std::size_t before = count();
    model::EventBatch batch;
    inputs->source(stream)->read(batch);
    REQUIRE(batch.size() <= options.reading.batch_size);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      REQUIRE((batch.times[row] >= clocks[stream] && batch.times[row] <= batch.clock));
      times.push_back(batch.times[row]);
      by_stream[stream].push_back(spelled(batch, row, schemas[stream]));
    }
    // The first read after a start may only tell the saved clock.
    const bool is_first = has_read.insert(stream).second;
    return std::exchange(clocks[stream], batch.clock) != batch.clock || count() != before || is_first;
  }

  // The first stream's events so far.
  const Lines& events() {
    for (bool moved = true; std::exchange(moved, false);) {
      for (std::size_t stream = 0; stream < schemas.size(); ++stream) moved |= read(stream);
    }
    return by_stream[0];
  }

  void reclaim() {
    model::LiveTerms live;
    for (std::size_t stream = 0; stream < schemas.size(); ++stream) inputs->source(stream)->mark(live);
    terms->reclaim(live);
  }

  void pass(model::Duration span) {
    events();
    for (const model::Time end = now + span; now < end; events()) now += 100 * model::kMillisecond;
  }

  [[nodiscard]] std::string spelled(const model::EventBatch& batch, std::size_t row,
                                    const model::Schema& schema) const {
    const std::string seconds = std::to_string(batch.times[row] / model::kSecond);
    if (schema.name == "graphs") {
      model::VaryingTerms texts(terms->text(batch.columns[model::kVaryingTermsColumn][row]));
      const model::GraphShape shape =
          model::unpack_shape(terms->text(batch.columns[model::kShapeColumn][row]));
      return seconds + " #" + std::to_string(texts.event_number()) + " " + std::string(texts.next()) + " " +
             std::to_string(shape.triples.size());
    }
    std::string event;
    for (std::size_t i = 0; i < batch.columns.size(); ++i) {
      const model::Value value = batch.columns[i][row];
      event += i == 0 ? "" : "|";
      event += i == schema.time_attribute ? seconds : value.is_bound() ? terms->lexical_form(value) : "~";
    }
    return event;
  }

  std::vector<model::Schema> schemas;
  std::deque<Topic> topics;
  model::Time now = kStart;
  connectors::LiveOptions options;
  std::unique_ptr<model::TermTable> terms;
  std::unique_ptr<connectors::LiveInputs> inputs;
  std::vector<Lines> by_stream;
  std::vector<model::Time> times;
  std::vector<model::Time> clocks;
  std::set<std::size_t> has_read;
  Lines rejects;  // `number: reason`
  Lines hints;
  Lines notes;
};

}  // namespace semcep::tests
