#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kb/store/database.h"
#include "rdf/reader.h"

namespace semcep::kb {

struct LoadProgress {
  std::string file;  // empty once all are read and the indexes are being written
  std::uint64_t statements = 0;
  std::optional<double> share;  // of the file, or of the indexes; unknown for a pipe
};

struct LoadOptions {
  std::optional<rdf::Syntax> syntax;  // by default each file's extension tells
  // For terms and sorting. LMDB holds up to 512 MiB of changed pages besides.
  std::size_t memory = std::size_t{512} << 20;
  std::function<void(const LoadProgress&)> report;
  std::function<void(const std::string&)> on_skip;  // see rdf::Document
  std::function<void()> before_waiting;             // for another writer
  const std::atomic<bool>* stop =
      nullptr;  // once set, the load throws model::Stopped or is already committing
};

struct LoadResult {
  std::uint64_t statements = 0;  // read
  std::uint64_t added = 0;       // triples that the store lacked
  std::uint64_t triples = 0;     // in the store now
};

// Adds all of `files` to the store in `folder`, making it if need be, or else changes nothing.
LoadResult load_store(const std::string& folder, const std::vector<std::string>& files,
                      const LoadOptions& options = {});

// A store in a file that has no name, and so leaves nothing behind.
std::shared_ptr<Database> load_temporary_store(const std::vector<std::string>& files,
                                               const LoadOptions& options = {});

}  // namespace semcep::kb
