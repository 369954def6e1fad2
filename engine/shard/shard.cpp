// The state of a key group is a Checkpoint. Beside the parts of a run it has `key`, with the number of key
// groups and the names of the key, and `waiting STREAM`, with the events that no watermark has passed.
#include "engine/shard/shard.h"

#include <algorithm>

#include <fmt/format.h>

#include "connectors/output/json_rows.h"
#include "engine/embed/pushed_run.h"
#include "engine/inputs.h"
#include "engine/shard/group_states.h"
#include "engine/shard/record_reader.h"
#include "model/state.h"
#include "model/text.h"

namespace semcep::engine::shard {
namespace {

class JsonReporter final : public model::ResultSink {
 public:
  JsonReporter(const Job& job, Shard::Report report)
      : rows_(job.schemas(), job.terms, buffer_), report_(std::move(report)) {}

  void write(std::size_t schema, const model::ResultRow& row) override {
    rows_.write(schema, row);
    report_(schema, row.time, buffer_.take());
  }
  void flush() override {}
  void finish() override {}

 private:
  model::TextBuffer buffer_;
  connectors::JsonRows rows_;
  Shard::Report report_;
};

std::vector<Checkpoint> checkpoints_of(const Shard::States& states) {
  std::vector<Checkpoint> groups;
  groups.reserve(states.size());
  for (const auto& [group, bytes] : states) groups.push_back(Checkpoint::from_state(bytes));
  return groups;
}

}  // namespace

class Shard::Implementation {
 public:
  Implementation(RunOptions options, std::size_t key_groups, const States& states, Report report,
                 const std::vector<Checkpoint>& saved)
      : options_(std::move(options)),
        key_groups_(key_groups),
        job_(options_),
        branch_(only_branch_of(job_)),
        streams_(input_streams(job_.program)),
        reporter_(job_, std::move(report)),
        run_(job_, options_, streams_, reporter_, joined(saved)),
        reader_(job_, options_) {
    for (auto checkpoint = saved.begin(); const auto& [group, bytes] : states) resume(group, *checkpoint++);
  }

  void take(std::size_t group, std::string_view records) {
    reader_.read(records, promised_,
                 [&](std::size_t stream, const Records::Part& part, model::EventBatch& events) {
                   for (std::uint64_t& line : events.lines) line = part.rank(line);
                   run_.inbox(stream)->add(events, group);
                 });
  }

  void advance(model::Time time) {
    promised_ = std::max(promised_, time);
    if (promised_ == model::kDawn) return;
    for (const std::size_t stream : streams_) run_.inbox(stream)->release(promised_ - 1, promised_);
    run_.detect();
  }

  void finish(model::Time newest) { run_.finish(std::max(newest, promised_)); }

  States save(std::size_t first, std::size_t last) {
    if (branch_.key.empty() && first > 0) return {};
    std::vector<Checkpoint> groups =
        branch_.key.empty() ? std::vector{run_.save()}
                            : split_by_key_group(run_.save(), job_, branch_, {first, last, key_groups_});
    for (const std::size_t stream : streams_) {
      for (const auto& [group, events] : run_.inbox(stream)->held()) {
        model::StateWriter out(&job_.terms);
        out.events(events, 0, job_.program.streams[stream].schema);
        groups.at(group - first).parts[waiting_part(stream)] = out.take();
      }
    }
    States states;
    for (std::size_t group = first; Checkpoint & checkpoint : groups) {
      checkpoint.parts["key"] = key_text();
      states[group++] = checkpoint.encoded();
    }
    return states;
  }

 private:
  [[nodiscard]] std::string key_text() const {
    if (branch_.key.empty()) return "no key";
    return fmt::format("{} key groups by {}", key_groups_, fmt::join(branch_.key, ", "));
  }

  [[nodiscard]] std::string waiting_part(std::size_t stream) const {
    return "waiting " + job_.program.streams[stream].schema.name;
  }

  [[nodiscard]] Checkpoint joined(const std::vector<Checkpoint>& saved) const {
    for (const Checkpoint& group : saved) {
      if (group.part("key") == key_text()) continue;
      throw model::DataError(fmt::format("the saved state has {}, and this job has {}",
                                         model::printable(group.part("key")), key_text()),
                             "keep the key and the maximum parallelism, or start without the state");
    }
    return branch_.key.empty() && !saved.empty() ? saved.front() : join_key_groups(saved);
  }

  void resume(std::size_t group, const Checkpoint& saved) {
    promised_ = std::max(promised_, Merger::clock_in(saved));
    for (const std::size_t stream : streams_) {
      model::StateReader in(saved.part(waiting_part(stream)), &job_.terms);
      if (in.at_end()) continue;
      model::EventBatch events = in.events(job_.program.streams[stream].schema);
      run_.inbox(stream)->add(events, group);
    }
  }

  RunOptions options_;
  std::size_t key_groups_;
  Job job_;
  Branch branch_;
  std::vector<std::size_t> streams_;
  JsonReporter reporter_;
  PushedRun run_;
  RecordReader reader_;
  model::Time promised_ = model::kDawn;  // no event before it will come
};

Shard::Shard(const RunOptions& options, std::size_t key_groups, const States& states, Report report)
    : implementation_(std::make_unique<Implementation>(options, key_groups, states, std::move(report),
                                                       checkpoints_of(states))) {}

Shard::~Shard() = default;

void Shard::take(std::size_t key_group, std::string_view records) {
  implementation_->take(key_group, records);
}
void Shard::advance(model::Time time) { implementation_->advance(time); }
void Shard::finish(model::Time newest) { implementation_->finish(newest); }
Shard::States Shard::save(std::size_t first, std::size_t last) { return implementation_->save(first, last); }

}  // namespace semcep::engine::shard
