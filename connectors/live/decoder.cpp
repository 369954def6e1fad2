#include "connectors/live/decoder.h"

#include <algorithm>

#include <fmt/core.h>

#include "connectors/limits.h"
#include "connectors/live/graph_decoder.h"
#include "connectors/live/text_decoder.h"
#include "model/text.h"

namespace semcep::connectors {

std::unique_ptr<Decoder> make_decoder(const LiveStream& stream, model::TermTable& terms) {
  return stream.graphs ? make_graph_decoder(*stream.schema, *stream.graphs, terms)
                       : make_text_decoder(*stream.schema, terms);
}

std::optional<Remark> fault_of(const Message& message) {
  const std::string_view payload = without_byte_order_mark(message.payload);
  if (message.is_too_long || payload.size() > kLongestRecord)
    return Remark{.reason = fmt::format("the message is longer than {} MiB", kLongestRecord >> 20)};
  if (model::trimmed(payload).empty()) return Remark{.reason = "the message is empty"};
  if (std::ranges::any_of(payload, [](unsigned char byte) { return byte < '\t'; }))
    return Remark{.reason = "the message is not text", .hint = "send it uncompressed, in UTF-8"};
  return std::nullopt;
}

std::string_view without_byte_order_mark(std::string_view payload) {
  return payload.substr(payload.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

Remark too_far_ahead(model::Time time, model::Time latest) {
  return {.reason = fmt::format("the time {} is too far ahead of the wall clock, which allows up to {}",
                                model::format_time(time), model::format_time(latest)),
          .hint = "check the sender's clock and the attribute's ZONE, or raise --max-ahead"};
}

void clear(Chunk& chunk) {
  chunk.buffer.clear();
  chunk.size = 0;
  chunk.events.resize(0);
  chunk.extents.clear();
  chunk.interruptions.clear();
}

Extent append_text(Chunk& chunk, std::string_view text) {
  const auto begin = static_cast<std::uint32_t>(chunk.size);
  text = text.substr(0, kLongestRecord);
  chunk.buffer.insert(chunk.buffer.end(), text.begin(), text.end());
  chunk.size = chunk.buffer.size();
  return {begin, static_cast<std::uint32_t>(chunk.size)};
}

void append_remark(Chunk& chunk, Remark remark, std::uint64_t line, std::string_view record) {
  remark.row = chunk.events.size();
  chunk.interruptions.push_back({std::move(remark), append_text(chunk, record), line});
}

}  // namespace semcep::connectors
