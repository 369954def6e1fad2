#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/term_table.h"
#include "model/value.h"

namespace semcep::model {

// A record that became no event.
struct Reject {
  std::string source;
  std::uint64_t line = 0;
  std::string reason;
  std::string hint;
  std::string record;  // as it was read
};

// Consecutive events of one stream, by column. Batches are reused, so they keep their memory.
struct EventBatch {
  std::vector<Time> times;
  std::vector<std::vector<Value>> columns;  // one for each attribute of the schema, the time's too
  std::vector<std::uint64_t> lines;         // where each event stands in its source
  Time clock = kDawn;                       // the newest time so far, of an event or a heartbeat

  [[nodiscard]] std::size_t size() const { return times.size(); }

  void resize(std::size_t rows) {
    times.resize(rows);
    lines.resize(rows);
    for (auto& column : columns) column.resize(rows);
  }

  void append(const EventBatch& other, std::size_t begin, std::size_t end) {
    const auto copy = [&](auto& to, const auto& from) {
      to.insert(to.end(), from.data() + begin, from.data() + end);
    };
    copy(times, other.times);
    copy(lines, other.lines);
    columns.resize(other.columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) copy(columns[i], other.columns[i]);
  }

  void mark(LiveTerms& live) const {
    for (const auto& column : columns) live.keep(column);
  }
};

}  // namespace semcep::model
