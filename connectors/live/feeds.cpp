#include "connectors/live/feeds.h"

#include <algorithm>
#include <tuple>

namespace semcep::connectors {
namespace {

// `ticks/9` comes before `ticks/10`.
auto order_of(std::string_view partition) {
  const std::size_t digits = partition.find_last_not_of("0123456789") + 1;
  return std::tuple(partition.substr(0, digits), partition.size(), partition);
}

}  // namespace

LiveLane& LiveFeeds::lane_of(const LiveFeed& feed, LiveSource& source, const std::string& partition) {
  const auto place = std::ranges::lower_bound(source.lanes, order_of(partition), {},
                                              [](const auto& lane) { return order_of(lane->partition()); });
  if (place != source.lanes.end() && (*place)->partition() == partition) return **place;
  auto lane = std::make_unique<LiveLane>(source.shown, partition, *feed.schema, options_, said_);
  lane->has_many_senders = source.has_many_senders;
  // Each lane numbers its graphs in a range of its own, so that they do not depend on which is read first.
  lane->precedent.next_graph = source.number << 54 | std::uint64_t{source.lanes.size()} << 40;
  return **source.lanes.insert(place, std::move(lane));
}

}  // namespace semcep::connectors
