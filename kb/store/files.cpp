#include "kb/store/files.h"

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "model/byte_reader.h"
#include "model/diagnostic.h"

namespace semcep::kb {
namespace {

constexpr std::string_view kScratchName = "semcep-XXXXXX";

}  // namespace

void fail_with_errno(const std::string& action) {
  const std::string cause = std::generic_category().message(errno);
  throw model::DataError("cannot " + action + ": " + cause);
}

std::optional<FileIdentity> identity_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

void check_stop(const std::atomic<bool>* stop) {
  if (stop != nullptr && *stop) throw model::Stopped();
}

void sync_folder(const std::string& folder) {
  const int file = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (file < 0) return;
  const int error = fsync(file) == 0 ? 0 : errno;
  close(file);
  errno = error;
  if (error != 0 && error != EINVAL) fail_with_errno("write " + folder);
}

int cause_of_short_write(int file) {
  constexpr std::uint64_t kAsGoodAsFull = std::uint64_t{16} << 20;
  struct stat status {};
  rlimit limit{};
  if (fstat(file, &status) == 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
      std::cmp_greater_equal(status.st_size, limit.rlim_cur))
    return EFBIG;
  struct statvfs disk {};
  return fstatvfs(file, &disk) == 0 && disk.f_bavail * disk.f_frsize < kAsGoodAsFull ? ENOSPC : EIO;
}

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

ScratchFile::ScratchFile(const std::string& folder)
    : path_(folder + "/" + std::string(kScratchName)), file_(mkostemp(path_.data(), O_CLOEXEC)) {
  if (file_ < 0) fail_with_errno("make a temporary file in " + folder);
}

ScratchFile::~ScratchFile() {
  drop_name();
  close(file_);
}

bool ScratchFile::is_leftover(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename();
  std::error_code unreadable;
  return name.size() == kScratchName.size() &&
         name.starts_with(kScratchName.substr(0, kScratchName.find('X'))) &&
         std::filesystem::file_size(path, unreadable) == 0;
}

void ScratchFile::drop_name() {
  if (std::exchange(named_, false)) unlink(path_.c_str());
}

void ScratchFile::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail_with_errno("write the temporary file " + path_);
    if (count > 0) bytes = bytes.subspan(count);
  }
}

void ScratchFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  if (pread(file_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes)) {
    fail_with_errno("read the temporary file " + path_);
  }
}

FolderLock::FolderLock(const std::string& folder, const std::function<void()>& before_waiting,
                       const std::atomic<bool>* stop)
    : folder_(folder), file_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (file_ < 0) fail_with_errno("open " + folder);
  try {
    for (bool is_first = true; flock(file_, LOCK_EX | LOCK_NB) != 0; is_first = false) {
      if (errno != EWOULDBLOCK) fail_with_errno("lock " + folder);
      if (is_first && before_waiting) before_waiting();
      check_stop(stop);
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  } catch (...) {
    close(file_);
    throw;
  }
}

FolderLock::~FolderLock() { close(file_); }

bool FolderLock::is_current() const {
  struct stat status {};
  if (fstat(file_, &status) != 0) fail_with_errno("lock " + folder_);
  return identity_of(folder_) == FileIdentity(status.st_dev, status.st_ino);
}

}  // namespace semcep::kb
