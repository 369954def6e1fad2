#include "engine/sources.h"

#include <algorithm>

#include "engine/inputs.h"
#include "engine/merger.h"

namespace semcep::engine {

using connectors::SourceOptions;

Sources::Sources(Job& job, const RunOptions& options, const std::vector<std::vector<std::string>>& inputs,
                 const SourceOptions& reading, const Origin& origin, federation::Links& links)
    : job_(job), options_(options), links_(links), sources_(inputs.size()) {
  if (!options.rejects.empty())
    reject_log_.emplace(options.rejects).resume(origin.checkpoint.part("rejects"));
  SourceOptions of_files = reading;
  of_files.on_reject = std::bind_front(&Sources::reject, this);
  of_files.skip_rejects = options.skip_rejects;
  SourceOptions of_live = of_files;
  of_live.skip_rejects = options.skip_live_rejects;

  if (std::ranges::any_of(inputs, is_live)) open_live(inputs, of_live, origin);
  for (std::size_t stream = 0; stream < inputs.size(); ++stream) {
    if (inputs[stream].empty()) continue;
    of_files.locations = inputs[stream];
    if (!is_live(inputs[stream])) open_files(stream, of_files, origin.checkpoint);
    const std::string& name = job.program.streams[stream].schema.name;
    const model::Time clock = Merger::clock_in(origin.checkpoint, name);
    if (clock == model::kDawn) continue;
    sources_[stream] =
        not_before(clock, std::move(sources_[stream]), name, is_live(inputs[stream]) ? of_live : of_files);
  }
}

void Sources::open_files(std::size_t stream, SourceOptions reading, const Checkpoint& saved) {
  const patterns::Stream& declared = job_.program.streams[stream];
  Bookmark* bookmark = nullptr;
  if (!options_.checkpoint.empty()) {
    if (!declared.schema.time_attribute) {
      throw model::UsageError("--checkpoint: the stream '" + declared.schema.name +
                                  "' has no TIMESTAMP, so its file would not read the same again",
                              "declare one, or read it as follow:FILE");
    }
    const std::string part = "bookmark " + declared.schema.name;
    bookmark = &bookmarks_.try_emplace(part, declared.schema.name, saved.part(part), reading.on_reject)
                    .first->second;
    reading.on_reject = std::bind_front(&Bookmark::take_reject, bookmark);
  }
  auto source = declared.rdf
                    ? connectors::open_rdf_source(declared.schema, declared.rdf->stream_iri,
                                                  declared.rdf->time_property, std::move(reading), job_.terms)
                    : connectors::open_source(declared.schema, std::move(reading), job_.terms);
  sources_[stream] = bookmark != nullptr ? bookmark->follow(std::move(source)) : std::move(source);
}

void Sources::open_live(const std::vector<std::vector<std::string>>& inputs, SourceOptions reading,
                        const Origin& origin) {
  std::vector<std::size_t> numbers;
  std::vector<connectors::LiveStream> streams;
  for (std::size_t stream = 0; stream < inputs.size(); ++stream) {
    if (!is_live(inputs[stream])) continue;
    const patterns::Stream& declared = job_.program.streams[stream];
    numbers.push_back(stream);
    streams.push_back({&declared.schema, inputs[stream]});
    if (declared.rdf) streams.back().graphs = {declared.rdf->stream_iri, declared.rdf->time_property};
  }
  connectors::LiveOptions live{.open_transport = links_.opener(origin.open_transport),
                               .reading = std::move(reading)};
  live.max_delay = options_.max_delay.value_or(live.max_delay);
  live.idle = options_.idle.value_or(live.idle);
  live.max_ahead = options_.max_ahead.value_or(live.max_ahead);
  if (!options_.checkpoint.empty()) live.folder = options_.checkpoint + "/sources";
  live_.emplace(std::move(streams), std::move(live), origin.checkpoint.part("live"), job_.terms);
  for (std::size_t at = 0; at < numbers.size(); ++at) sources_[numbers[at]] = live_->source(at);
}

void Sources::reject(const model::Reject& reject) {
  ++rejected_;
  if (options_.on_reject) options_.on_reject(reject);
  if (reject_log_) reject_log_->write(reject);
}

void Sources::flush() {
  if (reject_log_) reject_log_->flush();
}

void Sources::save(Checkpoint& checkpoint) {
  if (reject_log_) checkpoint.parts["rejects"] = reject_log_->save();
  if (live_) checkpoint.parts["live"] = live_->save();
  for (const auto& [part, bookmark] : bookmarks_) checkpoint.parts[part] = bookmark.save();
}

void Sources::commit() {
  if (live_) live_->commit();
}

}  // namespace semcep::engine
