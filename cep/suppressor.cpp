#include "cep/suppressor.h"

#include <algorithm>

#include "cep/partition_hash.h"
#include "cep/partitions.h"

namespace semcep::cep {

bool Suppressor::admits(std::span<const model::Value> key, model::Time time, std::uint64_t match) {
  if (reports_.size() >= sweep_at_) sweep(time);
  std::vector<Report>& bucket = reports_[partition_hash(key, terms_)];
  auto report =
      std::ranges::find_if(bucket, [&](const Report& known) { return are_equal(known.key, key, terms_); });
  if (report == bucket.end()) {
    report = bucket.insert(report, {.key = {key.begin(), key.end()}});
  } else if (time <= report->quiet_until) {
    return report->match == match;
  }
  report->quiet_until = model::shifted(time, duration_);
  report->match = match;
  return true;
}

void Suppressor::sweep(model::Time now) {
  sweep_entries(reports_, [&](std::vector<Report>& bucket) {
    std::erase_if(bucket, [&](const Report& report) { return report.quiet_until < now; });
    return bucket.empty();
  });
  sweep_at_ = std::max(kLeastToSweep, 2 * reports_.size());
}

void Suppressor::save(Snapshot& snapshot) const {
  for (const auto& [hash, bucket] : reports_) {
    for (const Report& report : bucket) snapshot.suppressed.push_back({report.key, report.quiet_until});
  }
}

void Suppressor::restore(const Snapshot::Suppressed& saved) {
  reports_[partition_hash(saved.key, terms_)].push_back({saved.key, saved.until});
}

void Suppressor::mark(model::LiveTerms& live) const {
  for (const auto& [hash, bucket] : reports_) {
    for (const Report& report : bucket) live.keep(report.key);
  }
}

}  // namespace semcep::cep
