#pragma once

#include <string_view>
#include <vector>

#include "connectors/cells/conventions.h"
#include "connectors/formats/format.h"
#include "model/batch.h"

namespace semcep::connectors {

// A remark, with what is known of its record. Its `row` counts the events before it.
struct Interruption : Remark {
  Extent extent;
  std::uint64_t line = 0;
  model::Time time = 0;  // of a heartbeat
};

// Whole records of an input, and what they were parsed into. Chunks are reused, so they keep their memory.
struct Chunk {
  [[nodiscard]] std::string_view text() const { return {buffer.data(), size}; }

  std::vector<char> buffer;  // padded
  std::size_t size = 0;
  bool last = false;
  std::uint64_t stored_end = 0;  // how much of the input, as it is stored, had been read with it

  // Lines are counted from 0 in the chunk.
  model::EventBatch events;
  std::vector<Extent> extents;  // of the events
  std::vector<Interruption> interruptions;
  std::uint64_t line_count = 0;
  Conventions conventions;    // those it was parsed under, and its evidence
  std::vector<bool> present;  // for each input, whether any record has it
};

}  // namespace semcep::connectors
