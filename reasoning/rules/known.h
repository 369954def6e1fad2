#pragma once

#include <string>
#include <vector>

#include "reasoning/reasoner.h"
#include "reasoning/row_map.h"

namespace semcep::reasoning {

// One source of knowledge as rules see it: with the answers so far, and with their own changes on top.
class Known {
 public:
  Known(std::string name, const Surroundings& surroundings)
      : name_(std::move(name)), surroundings_(surroundings) {}

  // The triples that fit the bound ones of three terms. They stay where they are until another method is
  // called.
  std::span<const model::Value> matching(const model::Value* pattern);

  // Returns whether that changes anything. A triple that is both added and removed is there.
  bool change(const std::vector<const model::Value*>& removed, const std::vector<const model::Value*>& added,
              const std::vector<const model::Value*>& updated);
  // Writes the changes to the store, if this run may.
  void commit();
  // For when the knowledge has moved on.
  void forget();
  void limit_memory();

  [[nodiscard]] std::size_t memory() const { return answers_.memory() + held_ + changes_.memory(); }
  void mark(model::LiveTerms& live) const;

 private:
  void forget_answers();
  bool is_writable(const model::Value* triple);

  std::string name_;
  Surroundings surroundings_;
  RowMap<std::vector<model::Value>> answers_{3};
  std::size_t held_ = 0;
  RowMap<char> changes_{3};  // whether each is there now
  bool has_unwritten_changes_ = false;
  bool has_warned_ = false;
};

}  // namespace semcep::reasoning
