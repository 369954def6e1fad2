#include "engine/shard/record_reader.h"

#include <algorithm>

#include "engine/inputs.h"

namespace semcep::engine::shard {
namespace {

std::vector<const model::Schema*> schemas_of(const Job& job, const std::vector<std::size_t>& streams) {
  std::vector<const model::Schema*> schemas;
  schemas.reserve(streams.size());
  for (const std::size_t stream : streams) schemas.push_back(&job.program.streams[stream].schema);
  return schemas;
}

}  // namespace

RecordReader::RecordReader(Job& job, const RunOptions& options)
    : job_(job),
      batch_size_(options.batch_size),
      streams_(input_streams(job.program)),
      records_(schemas_of(job, streams_)),
      screen_(options, "let the watermarks allow for a longer delay") {
  for (const std::size_t stream : streams_)
    readers_.emplace_back(job.program.streams[stream].schema, job.terms);
}

void RecordReader::read(std::string_view records, model::Time earliest, const Take& take) {
  records_.assign(records);
  model::EventBatch& events = draft_.events;
  for (std::size_t input = 0; input < streams_.size(); ++input) {
    const Records::Part& part = records_.of_input(input);
    const model::Schema& schema = job_.program.streams[streams_[input]].schema;
    for (std::size_t first = 0; first < part.rows(); first += batch_size_) {
      readers_[input].read(part, first, std::min(batch_size_, part.rows() - first), draft_);
      for (std::size_t row = 0; row < events.size(); ++row) {
        events.times[row] = part.time(first + row);
        events.lines[row] = first + row;
      }
      screen_.sift_or_fail(draft_, earliest, [&](std::size_t row) {
        return model::Reject{.source = schema.name, .record = draft_.spell(row, schema, job_.terms)};
      });
      take(streams_[input], part, events);
    }
  }
}

}  // namespace semcep::engine::shard
