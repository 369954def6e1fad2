#pragma once

#include <memory>
#include <string>
#include <vector>

#include "connectors/live/decoder.h"
#include "engine/embed/draft.h"
#include "patterns/program.h"

namespace semcep::engine {

// Reads the messages of one stream into drafts. It borrows the stream and the terms.
class MessageReader {
 public:
  // What the last message had besides events and faults.
  struct Rest {
    model::Time heartbeat = model::kDawn;  // the newest
    std::vector<std::size_t> foreign;  // the rows of records with none of the stream's keys, which are faults
  };

  MessageReader(const patterns::Stream& stream, model::TermTable& terms);

  // Replaces the draft. Its lines are the message's number.
  Rest read(const connectors::Message& message, connectors::Precedent& precedent, Draft& draft);
  // The record of a row of the last draft, and how many lines of the message are before it.
  [[nodiscard]] std::string record_of(std::size_t row) const;
  [[nodiscard]] std::uint64_t lines_before(std::size_t row, std::string_view payload) const;

 private:
  void take(const connectors::Chunk& chunk, Draft& draft, Rest& rest);

  std::size_t columns_;
  bool has_graphs_;
  std::unique_ptr<connectors::Decoder> decoder_;
  std::string text_;
  std::vector<connectors::Extent> extents_;  // by row, in `text_`
};

}  // namespace semcep::engine
