#include "connectors/infer/trial.h"

#include <algorithm>

#include <fmt/core.h>

#include "connectors/graphs/graph_source.h"
#include "connectors/input/text_source.h"
#include "connectors/order/order.h"
#include "model/packed_graph.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

struct Tally {
  void add(InputArrivals& arrivals, model::TermTable& terms) {
    constexpr std::size_t kReclaimAfter = std::size_t{16} << 20;
    arrivals.set_tolerance(model::kForever);
    std::optional<model::Time> previous;
    model::EventBatch batch;
    for (std::vector<model::Time> heartbeats; arrivals.read(batch, heartbeats);) {
      events += batch.size();
      for (const model::Time time : batch.times) {
        rises &= time >= previous.value_or(time);
        falls &= time <= previous.value_or(time);
        previous = time;
        first = std::min(first, time);
        last = std::max(last, time);
      }
      if (terms.memory() < kept + kReclaimAfter) continue;
      model::LiveTerms live;
      arrivals.mark(live);
      terms.reclaim(live);
      kept = terms.memory();
    }
  }

  std::uint64_t events = 0;
  model::Time first = model::kForever;
  model::Time last = model::kDawn;
  bool rises = true;
  bool falls = true;
  std::size_t kept = 0;  // bytes of terms
};

std::unique_ptr<InputArrivals> open_arrivals(const std::string& file, const Inference& inference,
                                             const SourceOptions& options, model::TermTable& terms) {
  if (!inference.rdf_time_property) return open_text_arrivals(file, inference.schema, options, terms);
  const std::string& property = *inference.rdf_time_property;
  const GraphStream stream{.columns = model::kVaryingTermsColumn + 1,
                           .time_property = property.empty() ? std::string(kUsualTimeProperty) : property};
  return open_graph_arrivals(file, {}, stream, options, terms);
}

}  // namespace

void try_stream(const std::vector<std::string>& files, Inference& inference) {
  constexpr std::size_t kMostNotes = 10;
  std::vector<std::string> notes;
  std::uint64_t rejects = 0;
  model::Reject first_reject;
  const SourceOptions lenient{.skip_rejects = true,
                              .on_reject =
                                  [&](const model::Reject& reject) {
                                    if (rejects++ == 0) first_reject = reject;
                                  },
                              .notify =
                                  [&](const std::string& note) {
                                    if (notes.size() < kMostNotes) notes.push_back(note);
                                  }};
  Tally tally;
  model::TermTable terms;
  for (const std::string& file : files) tally.add(*open_arrivals(file, inference, lenient, terms), terms);

  const bool has_times =
      tally.events != 0 && (inference.schema.time_attribute || inference.rdf_time_property);
  std::string events = model::with_thousands(tally.events);
  if (files.size() > 1) events += " in " + model::counted(files.size(), "file");
  if (has_times)
    events += fmt::format(", from {} to {}", model::format_time(tally.first), model::format_time(tally.last));
  inference.findings.push_back({"events", events});
  if (has_times) {
    inference.findings.push_back({"order", tally.rises   ? "by time"
                                           : tally.falls ? "newest first; a run sorts the file"
                                                         : "not by time; a run sorts the file"});
  }
  for (const std::string& note : notes)
    inference.findings.push_back({"note", note.substr(0, note.find('\n'))});
  if (rejects == 0) return;
  inference.doubts.push_back(fmt::format(
      "{} would be rejected, starting at {}:{}: {}\nhint: {}", model::counted(rejects, "record"),
      first_reject.source, first_reject.line, first_reject.reason,
      first_reject.hint.empty() ? "--on-error skip goes on past such records" : first_reject.hint));
}

}  // namespace semcep::connectors
