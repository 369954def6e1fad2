#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kb/store/files.h"
#include "kb/store/record.h"

namespace semcep::kb {

// kFirstId: records that agree in graph and first id already come in order.
enum class Unsorted : std::uint8_t { kFirstId = 1, kAllIds = 3 };

// By radix, and so in linear time.
void sort_records(std::vector<Record>& records, Unsorted unsorted = Unsorted::kAllIds);

// Sorts any number of records in about `memory` bytes: the rest wait, as sorted runs, in a file in `folder`.
class Sorter {
 public:
  Sorter(std::string folder, std::size_t memory, Unsorted unsorted = Unsorted::kAllIds);

  void add(const Record& record) {
    if (records_.size() == records_.capacity()) make_room();
    records_.push_back(record);
  }

  // Hands over all records, ascending and in pieces, and is empty again.
  void drain(const std::function<void(std::span<const Record>)>& take);

 private:
  void make_room();
  void spill();
  void merge(const std::function<void(std::span<const Record>)>& take);

  std::string folder_;
  std::size_t capacity_;
  Unsorted unsorted_;
  std::vector<Record> records_;
  std::optional<ScratchFile> file_;
  std::uint64_t spilled_ = 0;  // each run but the last has `capacity_` records
};

}  // namespace semcep::kb
