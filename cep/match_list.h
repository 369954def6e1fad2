#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cep/graph.h"

namespace semcep::cep {

// The matches of one moment, each as its nodes from first to last. It borrows the nodes.
class MatchList {
 public:
  using Numbers = std::vector<std::uint32_t>;

  // `steps_vary` unless a match's length tells its steps.
  explicit MatchList(bool steps_vary) : steps_vary_(steps_vary) {}

  void add(Trail trail) {
    for (const Node* node : trail) nodes_.push_back(node);
    starts_.push_back(nodes_.size());
  }
  void clear() {
    nodes_.clear();
    starts_.resize(1);
  }

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t memory() const {
    return nodes_.size() * sizeof(void*) + size() * kBytesOfSorting;
  }
  [[nodiscard]] Trail operator[](std::size_t match) const {
    return {nodes_.data() + starts_[match], nodes_.data() + starts_[match + 1]};
  }

  // Puts some of the matches in the language's order: by their events one by one, then by their steps.
  void sort(Numbers& matches);

 private:
  static constexpr std::size_t kBytesOfSorting = 32;

  [[nodiscard]] bool comes_before(std::uint32_t left, std::uint32_t right) const;
  bool sort_by_counting(Numbers& matches);
  bool sort_by_digit(Numbers& matches, const auto& digit_of);

  bool steps_vary_;
  std::vector<const Node*> nodes_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::uint64_t> digits_;
  Numbers counts_;
  Numbers sorted_;
};

}  // namespace semcep::cep
