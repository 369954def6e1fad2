// The parts of a checkpoint that hold streams and patterns, as plain data.
#pragma once

#include <string>
#include <vector>

#include "cep/snapshot.h"
#include "enrichment/moving_aggregate.h"

namespace semcep::engine {

inline std::string stream_part(const std::string& name) { return "stream " + name; }
// It holds the statement's fingerprint, and then what its Stage saves.
inline std::string statement_part(const std::string& name) { return "statement " + name; }

struct SavedStream {
  using Aggregates = std::vector<enrichment::MovingAggregate::Saved>;

  [[nodiscard]] std::string bytes(const model::TermTable& terms) const;
  static SavedStream read(std::string_view bytes, model::TermTable& terms);

  std::int64_t events = 0;  // so far
  std::string fingerprint;
  Aggregates aggregates;
};

// Streams stand by their names, as an edit may give them other numbers.
struct SavedPattern {
  // Adds it if it is new.
  std::size_t place_of(const std::string& stream);

  void write(model::StateWriter& out) const;
  static SavedPattern read(model::StateReader& in);
  // As a whole part.
  [[nodiscard]] std::string bytes(std::string_view fingerprint, const model::TermTable& terms) const;

  std::vector<std::string> streams;
  cep::Snapshot snapshot;  // its events have places in `streams`
};

}  // namespace semcep::engine
