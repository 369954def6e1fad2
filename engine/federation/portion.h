// What a reader gets for one record of a stream's log: some of its events, the rows that pushed statements
// have found, and the clock that all of its events have brought about.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/result.h"
#include "model/state.h"

namespace semcep::engine::federation {

struct RemoteRow {
  std::size_t producer = 0;
  model::Time time = 0;
  model::Time start = 0;
  std::uint64_t cause = 0;  // the line of an event, model::kBeforeEvents or model::kAfterEvents
  std::vector<model::Value> cells;

  void write(model::StateWriter& out) const;
  static RemoteRow read(model::StateReader& in);
  [[nodiscard]] bool fits(const model::ResultSchema& schema) const;
};

struct Portion {
  model::EventBatch events;  // with the clock. A line is the event's number in the log, from 1
  std::vector<RemoteRow> rows;
};

std::string encode_portion(const Portion& portion, const model::Schema& schema,
                           const model::TermTable& terms);
// Throws model::DataError.
Portion decode_portion(std::string_view bytes, const model::Schema& schema, model::TermTable& terms);

}  // namespace semcep::engine::federation
