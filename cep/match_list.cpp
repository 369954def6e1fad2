#include "cep/match_list.h"

#include <algorithm>
#include <numeric>

namespace semcep::cep {
namespace {

constexpr std::size_t kLeastToCount = 24;
// Counting pays while the counts are not many more than the matches.
constexpr std::size_t kMostCountsPerMatch = 24;

}  // namespace

void MatchList::sort(Numbers& matches) {
  if (matches.size() >= kLeastToCount && sort_by_counting(matches)) return;
  std::ranges::sort(matches,
                    [this](std::uint32_t left, std::uint32_t right) { return comes_before(left, right); });
}

bool MatchList::comes_before(std::uint32_t left, std::uint32_t right) const {
  const Trail one = (*this)[left];
  const Trail other = (*this)[right];
  for (std::size_t at = 0; at < std::min(one.size(), other.size()); ++at) {
    if (one[at]->event != other[at]->event) return one[at]->event->sequence < other[at]->event->sequence;
  }
  if (one.size() != other.size()) return one.size() < other.size();
  return std::ranges::lexicographical_compare(one, other, {}, &Node::step, &Node::step);
}

// Many matches of one moment combine the few events of one window, so that a radix sort has small digits.
bool MatchList::sort_by_counting(Numbers& matches) {
  const std::size_t length = (*this)[matches.front()].size();
  const Event* const last = (*this)[matches.front()].back()->event.get();
  bool end_alike = true;
  for (const std::uint32_t match : matches) {
    const Trail trail = (*this)[match];
    if (trail.size() != length) return false;
    end_alike &= trail.back()->event.get() == last;
  }
  for (std::size_t at = steps_vary_ ? length : 0; at-- > 0;) {
    if (!sort_by_digit(matches, [at](Trail trail) { return trail[at]->step; })) return false;
  }
  for (std::size_t at = end_alike ? length - 1 : length; at-- > 0;) {
    if (!sort_by_digit(matches, [at](Trail trail) { return trail[at]->event->sequence; })) return false;
  }
  return true;
}

bool MatchList::sort_by_digit(Numbers& matches, const auto& digit_of) {
  digits_.resize(matches.size());
  std::uint64_t least = ~std::uint64_t{0};
  std::uint64_t most = 0;
  bool is_sorted = true;
  for (std::size_t at = 0; at < matches.size(); ++at) {
    const std::uint64_t digit = digits_[at] = digit_of((*this)[matches[at]]);
    is_sorted &= digit >= most;
    least = std::min(least, digit);
    most = std::max(most, digit);
  }
  if (is_sorted) return true;
  if (most - least > kMostCountsPerMatch * matches.size()) return false;

  counts_.assign(most - least + 1, 0);
  for (const std::uint64_t digit : digits_) ++counts_[digit - least];
  std::exclusive_scan(counts_.begin(), counts_.end(), counts_.begin(), 0U);
  sorted_.resize(matches.size());
  for (std::size_t at = 0; at < matches.size(); ++at) sorted_[counts_[digits_[at] - least]++] = matches[at];
  matches.swap(sorted_);
  return true;
}

}  // namespace semcep::cep
