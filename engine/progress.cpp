#include "engine/progress.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <unistd.h>

#include "engine/inputs.h"
#include "kb/store/load.h"
#include "model/text.h"

namespace semcep::engine {
namespace {

constexpr std::chrono::milliseconds kQuietStart{500};
constexpr std::chrono::milliseconds kBetweenReports{200};

double ratio(std::uint64_t part, std::uint64_t whole) {
  return part >= whole ? 1 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

RunProgress progress_of(const kb::LoadProgress& load) {
  const std::string file = model::printable(std::filesystem::path(load.file).filename().string(), 24);
  return {load.file.empty() ? "indexing" : "reading " + file, load.statements, load.share, "statement"};
}

ProgressMeter::ProgressMeter(const RunOptions& options, const std::vector<std::vector<std::string>>& inputs,
                             model::ResultSink& sink)
    : options_(options),
      sink_(sink),
      shares_terminal_(options.on_progress && (options.output.empty() || options.output == "-") &&
                       isatty(STDOUT_FILENO) != 0),
      due_(Clock::now() + kQuietStart) {
  if (!options.on_progress) return;
  std::vector<std::string> locations;
  for (const auto& of_stream : inputs) locations.insert(locations.end(), of_stream.begin(), of_stream.end());
  total_bytes_ = stored_bytes(locations);
}

void ProgressMeter::advance(const connectors::Advance& advance) {
  connectors::Advance& sum = advance.checks_order ? checked_ : read_;
  sum.bytes += advance.bytes;
  sum.events += advance.events;
  if (replayed_ == 0) report();
}

void ProgressMeter::replayed(std::uint64_t events) {
  replayed_ = events;
  report();
}

void ProgressMeter::write(std::size_t schema, const model::ResultRow& row) {
  withdraw();
  sink_.write(schema, row);
}

RunProgress ProgressMeter::progress() const {
  const auto share_of = [this](const connectors::Advance& sum, double passed_on = 1) {
    return total_bytes_ ? std::optional(ratio(sum.bytes, *total_bytes_) * passed_on) : std::nullopt;
  };
  // Events that have been read may still wait in a batch, or in the sort.
  if (replayed_ != 0) return {"detecting", replayed_, share_of(read_, ratio(replayed_, read_.events))};
  if (read_.bytes != 0) return {"reading", read_.events, share_of(read_)};
  return {"checking the order", checked_.events, share_of(checked_)};
}

void ProgressMeter::report() {
  if (!options_.on_progress || Clock::now() < due_) return;
  due_ = Clock::now() + kBetweenReports;
  if (shares_terminal_) sink_.flush();
  reported_ = true;
  options_.on_progress(progress());
}

void ProgressMeter::withdraw() {
  if (std::exchange(reported_, false)) options_.on_progress(std::nullopt);
}

}  // namespace semcep::engine
