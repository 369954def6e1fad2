#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace semcep::kb {

// Throws a model::DataError: "cannot `action`: " and what errno says.
[[noreturn]] void fail_with_errno(const std::string& action);

// Tells files apart whatever they are called. Empty where there is none.
using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;
std::optional<FileIdentity> identity_of(const std::string& path);

// $TMPDIR, else /tmp.
std::string temporary_folder();

// A file that leaves nothing behind once it has lost its name, however the process ends.
class ScratchFile {
 public:
  explicit ScratchFile(const std::string& folder);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  void drop_name();

  void append(std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  std::string path_;
  int file_;
  bool named_ = true;
};

// Holds a folder against other processes and threads that do the same, waiting for its turn.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  // Makes the names in the folder durable.
  void sync() const;

 private:
  std::string folder_;
  int file_;
};

}  // namespace semcep::kb
