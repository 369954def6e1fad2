#include "engine/embed/message_reader.h"

#include <algorithm>

#include "connectors/cells/encoding.h"

namespace semcep::engine {
namespace {

using Kind = connectors::Remark::Kind;

connectors::LiveStream live_stream_of(const patterns::Stream& stream) {
  connectors::LiveStream live{.schema = &stream.schema};
  if (stream.rdf) live.graphs = {stream.rdf->stream_iri, stream.rdf->time_property};
  return live;
}

}  // namespace

MessageReader::MessageReader(const patterns::Stream& stream, model::TermTable& terms)
    : columns_(stream.schema.attributes.size()),
      has_graphs_(stream.rdf.has_value()),
      decoder_(connectors::make_decoder(live_stream_of(stream), terms)) {}

MessageReader::Rest MessageReader::read(const connectors::Message& message, connectors::Precedent& precedent,
                                        Draft& draft) {
  draft.faults.clear();
  draft.events.columns.resize(columns_);
  draft.events.resize(0);
  text_.clear();
  extents_.clear();
  Rest rest;
  decoder_->decode({&message, 1}, precedent,
                   [&](const connectors::Chunk& chunk) { take(chunk, draft, rest); });
  return rest;
}

void MessageReader::take(const connectors::Chunk& chunk, Draft& draft, Rest& rest) {
  const auto offset = static_cast<std::uint32_t>(text_.size());
  text_ += chunk.text();
  const auto add_extent = [&](connectors::Extent extent) {
    extents_.push_back({offset + extent.begin, offset + extent.end});
  };
  std::size_t taken = 0;
  const auto take_events_to = [&](std::size_t end) {
    if (taken < end) draft.events.append(chunk.events, taken, end);
    for (; taken < end; ++taken) add_extent(chunk.extents[taken]);
  };
  for (const connectors::Interruption& each : chunk.interruptions) {
    take_events_to(each.row);
    if (each.kind == Kind::kHeartbeat) rest.heartbeat = std::max(rest.heartbeat, each.time);
    if (each.kind == Kind::kHeartbeat || (each.kind == Kind::kControl && has_graphs_)) continue;
    const std::size_t row = draft.events.size();
    if (each.kind == Kind::kControl) {
      rest.foreign.push_back(row);
      draft.faults.push_back({row, "the record has none of the stream's keys"});
    } else {
      draft.faults.push_back({row, each.reason, each.hint});
    }
    draft.events.resize(row + 1);
    add_extent(each.extent);
  }
  take_events_to(chunk.events.size());
}

std::string MessageReader::record_of(std::size_t row) const {
  return connectors::as_utf8(extents_[row].in(text_));
}

// The decoder leaves out headers and brackets, so a record stands no earlier in the message than in its text.
std::uint64_t MessageReader::lines_before(std::size_t row, std::string_view payload) const {
  const std::size_t found = payload.find(extents_[row].in(text_), has_graphs_ ? 0 : extents_[row].begin);
  return found == std::string_view::npos ? 0 : std::ranges::count(payload.substr(0, found), '\n');
}

}  // namespace semcep::engine
