#include "engine/federation/remote_stage.h"

#include <algorithm>

namespace semcep::engine::federation {

void RemoteStage::run(const Round& round, const Positions& /*positions*/) {
  const model::EventBatch& batch = round.batches[stream_];
  for (auto event = batch.lines.begin(); !rows_.empty(); rows_.pop_front()) {
    const RemoteRow& row = rows_.front();
    Position position{row.time, row.cause};
    if (row.cause == model::kBeforeEvents) {
      if (row.time > round.clock) break;
    } else if (row.cause == model::kAfterEvents) {
      if (row.time >= round.clock) break;
    } else if (const auto found = std::find(event, batch.lines.end(), row.cause);
               found != batch.lines.end()) {
      event = found;
      position =
          Position::of_input(row.time, stream_, static_cast<std::uint32_t>(event - batch.lines.begin()));
    } else if (row.time >= round.clock) {
      break;
    } else {
      continue;  // its event was a reject here
    }
    position.producer = producers_[row.producer] + 1;
    if (row.time >= clock_) output_({row.time, row.start, row.cells}, position);
  }
  clock_ = round.clock;
}

void RemoteStage::mark(model::LiveTerms& live) {
  for (const RemoteRow& row : rows_) live.keep(row.cells);
}

void RemoteStage::save(model::StateWriter& out) {
  for (const RemoteRow& row : rows_) row.write(out);
}

void RemoteStage::restore(model::StateReader& in, model::Time clock) {
  clock_ = clock;
  while (!in.at_end()) {
    if (rows_.emplace_back(RemoteRow::read(in)).producer >= producers_.size()) model::StateReader::fail();
  }
}

}  // namespace semcep::engine::federation
