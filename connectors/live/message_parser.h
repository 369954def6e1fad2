#pragma once

#include <span>

#include "connectors/input/chunk_parser.h"
#include "connectors/live/transport.h"

namespace semcep::connectors {

// The records of one message in a chunk. They start where those of the one before end.
struct MessagePart {
  std::uint32_t end = 0;
  const Message* message = nullptr;
};

// The schema less what it reads FROM "@topic" and "@key".
model::Schema payload_schema(model::Schema schema);

// Parses a chunk that holds the records of many messages, all in one format.
class MessageParser {
 public:
  // `layout` was made for the `payload_schema` of `schema`.
  MessageParser(const model::Schema& schema, Layout layout, model::TermTable& terms);

  [[nodiscard]] const Format& format() const { return *layout_.format; }

  // Gives the chunk the lines and the times of arrival that a TakeChunk expects.
  void parse(Chunk& chunk, std::span<const MessagePart> parts);

 private:
  bool has_time_;
  std::span<const MessagePart> parts_;
  Layout layout_;
  ChunkParser parser_;
};

}  // namespace semcep::connectors
