#pragma once

#include <cstdint>
#include <string>

#include "connectors/cells/term_cache.h"
#include "model/batch.h"

namespace semcep::connectors {

// Batches in a nameless temporary file. Their strings and IRIs are kept as text, so their ids may be
// reclaimed. Failures throw model::DataError.
class SpillFile {
 public:
  struct Block {
    std::uint64_t offset = 0;
    std::size_t bytes = 0;
    std::size_t rows = 0;
    std::size_t columns = 0;
  };

  explicit SpillFile(model::TermTable& terms);
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  Block write(const model::EventBatch& batch);
  void read(const Block& block, model::EventBatch& batch);

 private:
  [[noreturn]] void fail() const;
  void transfer(const Block& block, auto system_call);

  model::TermTable& terms_;
  TermCache strings_;
  TermCache iris_;
  std::string folder_;
  int file_ = -1;
  std::uint64_t size_ = 0;
  std::string buffer_;
};

}  // namespace semcep::connectors
