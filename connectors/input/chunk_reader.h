#pragma once

#include <memory>
#include <string>

#include "connectors/formats/format.h"
#include "connectors/input/chunk.h"
#include "connectors/limits.h"
#include "connectors/source.h"
#include "model/byte_reader.h"
#include "model/diagnostic.h"

namespace semcep::connectors {

struct RecordTooLong {};

// What the user is told of it.
model::DataError record_too_long(const std::string& name, std::uint64_t line);

// Cuts the text of a file or a pipe into chunks of whole records.
class ChunkReader {
 public:
  // Reads nothing yet. `options` must outlive it.
  ChunkReader(const std::string& location, const SourceOptions& options);

  // As messages call it.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool can_be_read_again() const { return can_be_read_again_; }
  [[nodiscard]] bool finished() const { return finished_; }

  // Reads as far as it takes to tell the format. Call it once, before `read`.
  const Layout& detect(const model::Schema& schema);

  // Fills in the chunk's text. False at the end, and if it would have to wait but may not.
  // Throws RecordTooLong or model::DataError.
  bool read(Chunk& chunk, bool may_wait);

 private:
  // Returns how many bytes came. `known` is the length of the unfinished text that they go on with.
  std::size_t fetch(char* out, std::size_t size, std::size_t known);
  [[nodiscard]] bool more_is_coming() const;
  std::size_t fill(Chunk& chunk, bool may_wait);

  std::string name_;
  std::unique_ptr<model::ByteReader> bytes_;
  bool can_be_read_again_;
  const SourceOptions& options_;
  Layout layout_;
  std::string held_;  // read, and in no chunk yet
  bool ended_ = false;
  bool finished_ = false;
};

}  // namespace semcep::connectors
