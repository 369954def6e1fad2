#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>

namespace semcep::model {

// The content of a file or a pipe, decompressed if its first bytes say gzip, bzip2 or zstd.
// Failures, truncation and wrong checksums among them, throw a DataError that names the file.
class ByteReader {
 public:
  virtual ~ByteReader() = default;

  // Returns what is available, at most `size` bytes, and 0 at the end. It waits only when it has nothing.
  virtual std::size_t read(char* out, std::size_t size) = 0;
  // True if `read` will surely not wait for a writer.
  [[nodiscard]] virtual bool ready() const = 0;

  // For progress, in bytes as they are stored. Only a regular file has a total.
  [[nodiscard]] virtual std::uint64_t consumed() const = 0;
  [[nodiscard]] virtual std::optional<std::uint64_t> total() const = 0;
};

// The user has asked to stop. It is no failure, and not the end of the input either.
struct Stopped : std::exception {};

// `-` is standard input. Nothing is read until the first `read`.
// Once `*stop` is set, reading throws Stopped, also while it waits for a pipe.
std::unique_ptr<ByteReader> open_bytes(const std::string& path, const std::atomic<bool>* stop = nullptr);

}  // namespace semcep::model
