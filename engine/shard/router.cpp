#include "engine/shard/router.h"

#include <algorithm>

#include "engine/embed/pushed_run.h"
#include "engine/shard/layout.h"
#include "engine/shard/record_reader.h"

namespace semcep::engine::shard {

class Router::Implementation {
 public:
  Implementation(RunOptions options, std::size_t key_groups)
      : options_(std::move(options)),
        job_(options_),
        branch_(only_branch_of(job_)),
        knowledge_(job_.knowledge, job_.terms, knowledge_options(job_, options_)),
        enricher_(job_.program, job_.demand, open_ended_planning(job_, options_), knowledge_, job_.terms),
        reader_(job_, options_),
        sweeper_(job_.terms, options_.reclaim_after),
        selections_(job_.demand.tests.size()),
        parcels_(key_groups) {
    for (const Branch::Feed& feed : branch_.feeds) {
      for (const std::size_t test : feed.tests.value_or(std::vector<std::size_t>()))
        selections_[test] = &enricher_.selection(test);
    }
    job_.terms.pin_all();
  }

  model::Time route(std::string_view records, model::Time watermark, const Send& send) {
    sweeper_.sweep_if_due([this](model::LiveTerms& live) { enricher_.mark(live); });
    for (const std::size_t group : filled_) parcels_[group].clear();
    filled_.clear();
    model::Time newest = model::kDawn;
    reader_.read(records, watermark,
                 [&](std::size_t stream, const Records::Part& part, model::EventBatch& events) {
                   newest = std::max(newest, newest_of(events));
                   pack(stream, part, events);
                 });
    for (const std::size_t group : filled_) send(group, parcels_[group]);
    return newest;
  }

 private:
  void pack(std::size_t stream, const Records::Part& part, model::EventBatch& events) {
    const auto feed = std::ranges::find(branch_.feeds, stream, &Branch::Feed::stream);
    const bool is_read = feed != branch_.feeds.end();
    if (!is_read && !branch_.needs_every_event) return;
    is_wanted_.assign(events.size(), is_read && feed->tests ? 0 : 1);
    if (is_read && feed->tests) select(stream, *feed->tests, events);
    for (std::size_t row = 0; row < events.size(); ++row) {
      if (is_wanted_[row] == 0) continue;
      const std::size_t group = is_read ? group_of(*feed, events, row) : 0;
      if (parcels_[group].empty()) filled_.push_back(group);
      parcels_[group] += part.record(events.lines[row]);
    }
  }

  void select(std::size_t stream, const std::vector<std::size_t>& tests, model::EventBatch& events) {
    enricher_.begin_round();
    enricher_.enrich(stream, events);
    for (const std::size_t test : tests) {
      for (const enrichment::Selected& event : *selections_[test]) is_wanted_[event.row] = 1;
    }
  }

  std::size_t group_of(const Branch::Feed& feed, const model::EventBatch& events, std::size_t row) {
    key_.clear();
    for (const std::size_t column : feed.key) key_.push_back(events.columns[column][row]);
    return key_group_of(key_, parcels_.size(), job_.terms);
  }

  RunOptions options_;
  Job job_;
  Branch branch_;
  kb::Knowledge knowledge_;
  enrichment::Enricher enricher_;
  RecordReader reader_;
  TermSweeper sweeper_;
  std::vector<const enrichment::Selection*> selections_;  // by test
  std::vector<std::string> parcels_;                      // by key group
  std::vector<std::size_t> filled_;
  std::vector<std::uint8_t> is_wanted_;  // by row
  std::vector<model::Value> key_;
};

Router::Router(const RunOptions& options, std::size_t key_groups)
    : implementation_(std::make_unique<Implementation>(options, key_groups)) {}

Router::~Router() = default;

model::Time Router::route(std::string_view records, model::Time watermark, const Send& send) {
  return implementation_->route(records, watermark, send);
}

}  // namespace semcep::engine::shard
