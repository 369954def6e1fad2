#pragma once

#include <cstdint>
#include <map>

namespace semcep::engine::compare {

// A histogram of waiting times, in seconds, whose size does not grow with their number.
class Latencies {
 public:
  void add(double seconds, std::uint64_t times);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  // These two are 0 if there are none. A percentile is one of the times, at most 1% above the exact one.
  [[nodiscard]] double mean() const;
  [[nodiscard]] double percentile(unsigned percent) const;

 private:
  struct Bucket {
    std::uint64_t count = 0;
    double longest = 0;
  };

  std::map<int, Bucket> buckets_;
  std::uint64_t count_ = 0;
  double sum_ = 0;
};

}  // namespace semcep::engine::compare
