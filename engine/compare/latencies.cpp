#include "engine/compare/latencies.h"

#include <algorithm>
#include <cmath>

namespace semcep::engine::compare {

void Latencies::add(double seconds, std::uint64_t times) {
  constexpr double kBucketsPerOctave = 70;  // 1.01 to this power is just over 2
  constexpr double kShortest = 1e-9;
  if (times == 0) return;
  const double place = std::floor(kBucketsPerOctave * std::log2(std::max(seconds, kShortest)));
  Bucket& bucket = buckets_[static_cast<int>(place)];
  bucket.count += times;
  bucket.longest = std::max(bucket.longest, seconds);
  count_ += times;
  sum_ += seconds * static_cast<double>(times);
}

double Latencies::mean() const { return count_ == 0 ? 0 : sum_ / static_cast<double>(count_); }

double Latencies::percentile(unsigned percent) const {
  std::uint64_t so_far = 0;
  for (const auto& [place, bucket] : buckets_) {
    so_far += bucket.count;
    if (so_far * 100 >= count_ * percent) return bucket.longest;
  }
  return 0;
}

}  // namespace semcep::engine::compare
