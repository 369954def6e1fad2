#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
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

// Throws model::Stopped if `stop` is given and set.
void check_stop(const std::atomic<bool>* stop);

// Makes the names in the folder durable, where the file system and the permissions allow it.
void sync_folder(const std::string& folder);

// Why a write to `file` was cut short: ENOSPC, EFBIG, or else EIO.
int cause_of_short_write(int file);

// $TMPDIR, else /tmp.
std::string temporary_folder();

// A file that leaves nothing behind once it has lost its name, however the process ends.
class ScratchFile {
 public:
  explicit ScratchFile(const std::string& folder);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  // True for what a process leaves that is killed just before `drop_name`.
  static bool is_leftover(const std::string& path);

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
  FolderLock(const std::string& folder, const std::function<void()>& before_waiting,
             const std::atomic<bool>* stop = nullptr);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  // False if the folder was removed or replaced during the wait.
  [[nodiscard]] bool is_current() const;

 private:
  std::string folder_;
  int file_;
};

}  // namespace semcep::kb
