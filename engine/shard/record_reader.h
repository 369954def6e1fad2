#pragma once

#include <deque>
#include <functional>

#include "engine/embed/table_reader.h"
#include "engine/job.h"
#include "engine/shard/records.h"

namespace semcep::engine::shard {

// Turns records into batches of good events. It borrows the job and the options.
class RecordReader {
 public:
  // The line of an event is its row in the part. The batch may be changed.
  using Take = std::function<void(std::size_t stream, const Records::Part& part, model::EventBatch& events)>;

  RecordReader(Job& job, const RunOptions& options);

  // Events before `earliest` are late.
  void read(std::string_view records, model::Time earliest, const Take& take);

 private:
  Job& job_;
  std::size_t batch_size_;
  std::vector<std::size_t> streams_;  // by input
  Records records_;
  std::deque<TableReader> readers_;  // by input
  Screen screen_;
  Draft draft_;
};

}  // namespace semcep::engine::shard
