// An invented stock market for benchmarks and experiments; docs/cli.md describes its data.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>

namespace semcep::engine {

struct MarketOptions {
  std::uint64_t companies = 500;
  std::uint64_t ticks = 100'000;
  std::uint64_t seed = 1;
  bool zipf = false;
  // From this tick on, keys follow Zipf's law with the last company first.
  std::uint64_t shift = std::numeric_limits<std::uint64_t>::max();
  bool json_lines = false;
};

// Takes the next piece of a text, and returns false if it wants no more.
using TextWriter = std::function<bool(std::string_view)>;

// Integer arithmetic alone decides the text, so it is the same on every platform. The knowledge depends only
// on the seed and the number of companies, and fewer ticks are a prefix of more.
class Market {
 public:
  // Throws model::UsageError for a size that it cannot make.
  explicit Market(const MarketOptions& options);

  void write_knowledge(const TextWriter& write) const;  // as Turtle
  void write_ticks(const TextWriter& write) const;

 private:
  MarketOptions options_;
};

}  // namespace semcep::engine
