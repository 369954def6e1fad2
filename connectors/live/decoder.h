// A decoder turns the messages of one stream into events. What it makes of a message depends on the earlier
// ones of its partition, and never on how they were batched.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "connectors/input/chunk.h"
#include "connectors/live/live_inputs.h"

namespace semcep::connectors {

// What the messages of a partition have settled.
struct Precedent {
  explicit Precedent(const model::Schema& schema) : conventions(schema.attributes.size()) {}

  bool is_cut_into_lines = false;  // the messages are the lines of one text
  Conventions conventions;
  bool has_rows = false;  // of CSV
  std::string header;

  std::uint64_t next_graph = 0;  // the number of the next RDF event
  std::string directives;        // of RDF that is cut into lines
  std::string unfinished;        // the lines of an event that is not whole yet
};

// The chunk's lines are the numbers of the messages. Events without a time of their own have that of their
// arrival. Interruptions are rejects, heartbeats or control records.
using TakeChunk = std::function<void(Chunk&)>;

class Decoder {
 public:
  virtual ~Decoder() = default;

  // It holds no terms between calls.
  virtual void decode(std::span<const Message> messages, Precedent& precedent, const TakeChunk& take) = 0;
  // How many records it has passed on by another way, which wait for the clock as events do.
  [[nodiscard]] virtual std::size_t waiting() const { return 0; }
};

// Throws model::UsageError for a wrong FORMAT or ZONE. The schema and `terms` must outlive it.
std::unique_ptr<Decoder> make_decoder(const LiveStream& stream, model::TermTable& terms);

// A reject, if no format could read the message: it is empty, too long or binary.
std::optional<Remark> fault_of(const Message& message);
std::string_view without_byte_order_mark(std::string_view payload);

// For a time that is past `latest`.
Remark too_far_ahead(model::Time time, model::Time latest);

// Empties a chunk that is filled by hand.
void clear(Chunk& chunk);
Extent append_text(Chunk& chunk, std::string_view text);
// It follows the events that the chunk has.
void append_remark(Chunk& chunk, Remark remark, std::uint64_t line, std::string_view record);

}  // namespace semcep::connectors
