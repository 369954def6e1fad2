#include "cli/run_report.h"

#include <fmt/format.h>

#include "model/text.h"

namespace semcep::cli {

std::string stats_as_json(const engine::RunStats& stats) {
  std::string by_event;
  for (const auto& [event, matches] : stats.matches_by_event) {
    if (!by_event.empty()) by_event += ',';
    model::append_json_string(by_event, event);
    by_event += fmt::format(":{}", matches);
  }
  return fmt::format(R"({{"version":1,"events":{},"matches":{},"pending":{},"rejected":{},"seconds":{:.6f},)"
                     R"("kb_requests":{},"kb_rows":{},"kb_bytes":{},"matches_by_event":{{{}}}}})"
                     "\n",
                     stats.events, stats.matches, stats.pending, stats.rejected, stats.seconds,
                     stats.kb_requests, stats.kb_rows, stats.kb_bytes, by_event);
}

std::string summary(const engine::RunStats& stats, const engine::RunOptions& options, bool interrupted) {
  std::string text = fmt::format("{}{} from {} in {:.2f} s\n", interrupted ? "interrupted: " : "",
                                 model::counted(stats.matches, "match", "matches"),
                                 model::counted(stats.events, "event"), stats.seconds);
  if (stats.pending > 0) {
    text += fmt::format("{} pending at the end of input; --close-windows reports such matches\n",
                        model::counted(stats.pending, "match", "matches"));
  }
  if (stats.rejected > 0) {
    text += fmt::format(
        "{} rejected; {}\n", model::counted(stats.rejected, "record"),
        options.rejects.empty() ? "--rejects FILE keeps each with its reason" : "see " + options.rejects);
  }
  return text;
}

}  // namespace semcep::cli
