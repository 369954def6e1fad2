#include "connectors/live/check_payload.h"

#include "connectors/cells/encoding.h"
#include "connectors/live/decoder.h"

namespace semcep::connectors {

PayloadCheck check_payload(const LiveStream& stream, std::string_view payload, model::Time latest) {
  constexpr std::size_t kMostRejects = 100;
  PayloadCheck check;
  std::uint64_t records = 0;
  const auto count = [&](const Chunk& chunk) {
    const auto reject = [&](const Remark& remark, Extent extent) {
      if (check.rejects.size() == kMostRejects) return;
      check.rejects.push_back({{}, records, remark.reason, remark.hint, as_utf8(extent.in(chunk.text()))});
    };
    const auto count_timely = [&](model::Time time, Extent extent, std::size_t& counter) {
      if (time > latest) return reject(too_far_ahead(time, latest), extent);
      ++counter;
    };
    std::size_t row = 0;
    const auto count_events_to = [&](std::size_t end) {
      for (; row < end; ++row) {
        ++records;
        count_timely(chunk.events.times[row], chunk.extents[row], check.events);
      }
    };
    for (const Interruption& each : chunk.interruptions) {
      count_events_to(each.row);
      ++records;
      if (each.kind == Remark::Kind::kHeartbeat) {
        count_timely(each.time, each.extent, check.heartbeats);
      } else if (each.kind != Remark::Kind::kControl) {
        reject(each, each.extent);
      } else if (!stream.graphs) {
        reject({.reason = "the record has none of the stream's keys"}, each.extent);
      }
    }
    count_events_to(chunk.events.size());
  };
  model::TermTable terms;
  Precedent precedent(*stream.schema);
  const Message message{.payload = payload};
  make_decoder(stream, terms)->decode({&message, 1}, precedent, count);
  return check;
}

}  // namespace semcep::connectors
