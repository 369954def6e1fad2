#include <filesystem>

#include <fmt/core.h>

#include "connectors/output/sinks.h"
#include "model/diagnostic.h"
#include "model/state.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

// Without its folder, so that a file can be moved along with its checkpoints.
std::string name_of(const std::string& destination) { return std::filesystem::path(destination).filename(); }

}  // namespace

void FileSink::resume(std::string_view saved) {
  if (saved.empty() || !file_->is_own_file()) return;
  model::StateReader in(saved);
  if (in.text() != name_of(options_.destination)) return;
  const bool fits = in.text() == layout();
  const std::uint64_t length = in.number();
  numbered_rows_ = in.number();
  const std::uint64_t found = file_->resume_at(length);
  if (found > 0 && !fits) {
    throw model::UsageError(
        options_.destination + " has another format or other columns than this run would add",
        "move it away, or name another --output");
  }
  if (found > 0) file_->take();  // the header
  if (found < length && options_.delivery.notify) {
    options_.delivery.notify(
        fmt::format("{}: warning: it has {}, and had {} at the checkpoint; new matches are added at its end",
                    options_.destination, model::counted(found, "byte"), model::with_thousands(length)));
  }
}

std::string FileSink::save() {
  flush();
  model::StateWriter out;
  out.text(file_->is_own_file() ? name_of(options_.destination) : "");
  out.text(layout());
  out.number(file_->sync());
  out.number(numbered_rows_);
  return out.take();
}

}  // namespace semcep::connectors
