#include "engine/shard/group_states.h"

#include <algorithm>

#include "cep/dealing.h"
#include "engine/checkpoint/saved_parts.h"
#include "engine/merger.h"

namespace semcep::engine::shard {
namespace {

using model::StateReader;
using model::Value;

class Splitter {
 public:
  Splitter(const Checkpoint& whole, const Job& job, const Branch& branch, KeyGroups groups)
      : whole_(whole), job_(job), branch_(branch), groups_(groups), shares_(groups.last - groups.first + 1) {}

  std::vector<Checkpoint> split() && {
    for (Checkpoint& share : shares_) Merger::set_clock_in(share, Merger::clock_in(whole_));
    for (std::size_t stream = 0; stream < job_.program.streams.size(); ++stream) split_stream(stream);
    for (const planner::StatementDemand& statement : job_.demand.statements)
      split_statement(statement_part(job_.program.complex_events[statement.event].name));
    return std::move(shares_);
  }

 private:
  [[nodiscard]] std::size_t share_of(std::span<const Value> key) const {
    const std::size_t group = key_group_of(key.first(branch_.key.size()), groups_.of, terms_);
    if (group < groups_.first || group > groups_.last)
      throw model::UsageError("a shard holds state of the key group " + std::to_string(group) +
                              ", which is not its own");
    return group - groups_.first;
  }

  void split_stream(std::size_t stream) {
    const patterns::Stream& declared = job_.program.streams[stream];
    const std::string part = stream_part(declared.schema.name);
    if (whole_.part(part).empty()) return;
    SavedStream saved = SavedStream::read(whole_.part(part), terms_);
    std::vector<SavedStream> shares(
        shares_.size(), {saved.events, saved.fingerprint, SavedStream::Aggregates(saved.aggregates.size())});
    const auto feed = std::ranges::find(branch_.feeds, stream, &Branch::Feed::stream);
    std::size_t aggregate = 0;
    for (const patterns::ComputedAttribute& computed : declared.computed) {
      if (!computed.moving || feed == branch_.feeds.end()) continue;
      const std::vector<std::size_t>& by = computed.moving->by;
      for (auto& window : saved.aggregates[aggregate].windows) {
        std::vector<Value> key;
        key.reserve(feed->key.size());
        for (const std::size_t column : feed->key)
          key.push_back(window.first[std::ranges::find(by, column) - by.begin()]);
        shares[share_of(key)].aggregates[aggregate].windows.push_back(std::move(window));
      }
      ++aggregate;
    }
    for (std::size_t at = 0; at < shares.size(); ++at) shares_[at].parts[part] = shares[at].bytes(terms_);
  }

  void split_statement(const std::string& part) {
    StateReader in(whole_.part(part), &terms_);
    const std::string_view fingerprint = in.text();
    const SavedPattern saved = SavedPattern::read(in);
    std::vector<SavedPattern> shares(shares_.size(), {saved.streams});
    cep::deal_partitions(saved.snapshot, [&](std::span<const Value> key) -> cep::Snapshot& {
      return shares[share_of(key)].snapshot;
    });
    for (std::size_t at = 0; at < shares.size(); ++at)
      shares_[at].parts[part] = shares[at].bytes(fingerprint, terms_);
  }

  const Checkpoint& whole_;
  const Job& job_;
  const Branch& branch_;
  KeyGroups groups_;
  model::TermTable terms_;
  std::vector<Checkpoint> shares_;
};

// Later events must get higher numbers than any that is held.
std::string joined_stream(std::span<const Checkpoint> groups, const std::string& part,
                          model::TermTable& terms) {
  SavedStream all = SavedStream::read(groups.front().part(part), terms);
  for (const Checkpoint& group : groups.subspan(1)) {
    SavedStream own = SavedStream::read(group.part(part), terms);
    if (own.fingerprint != all.fingerprint || own.aggregates.size() != all.aggregates.size())
      StateReader::fail();
    all.events = std::max(all.events, own.events);
    for (std::size_t at = 0; at < all.aggregates.size(); ++at)
      std::ranges::move(own.aggregates[at].windows, std::back_inserter(all.aggregates[at].windows));
  }
  return all.bytes(terms);
}

// Only the order of events within a partition matters, and those come from one detector.
std::string joined_statement(std::span<const Checkpoint> groups, const std::string& part,
                             model::TermTable& terms) {
  const std::string_view fingerprint = StateReader(groups.front().part(part)).text();
  SavedPattern all;
  for (const Checkpoint& group : groups) {
    StateReader in(group.part(part), &terms);
    if (in.text() != fingerprint) StateReader::fail();
    SavedPattern own = SavedPattern::read(in);
    for (cep::Snapshot::Event& event : own.snapshot.events)
      event.stream = all.place_of(own.streams[event.stream]);
    cep::deal_partitions(own.snapshot,
                         [&](std::span<const Value> /*key*/) -> cep::Snapshot& { return all.snapshot; });
  }
  all.snapshot.renumber(true);
  return all.bytes(fingerprint, terms);
}

}  // namespace

std::vector<Checkpoint> split_by_key_group(const Checkpoint& whole, const Job& job, const Branch& branch,
                                           KeyGroups groups) {
  return Splitter(whole, job, branch, groups).split();
}

Checkpoint join_key_groups(std::span<const Checkpoint> groups) {
  Checkpoint whole;
  if (groups.empty()) return whole;
  model::Time clock = model::kForever;
  for (const Checkpoint& group : groups) clock = std::min(clock, Merger::clock_in(group));
  Merger::set_clock_in(whole, clock);
  model::TermTable terms;
  for (const auto& [part, bytes] : groups.front().parts) {
    if (part.starts_with(stream_part(""))) whole.parts[part] = joined_stream(groups, part, terms);
    if (part.starts_with(statement_part(""))) whole.parts[part] = joined_statement(groups, part, terms);
  }
  return whole;
}

}  // namespace semcep::engine::shard
