#include "kb/store/files.h"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/diagnostic.h"

namespace semcep::kb {

void fail_with_errno(const std::string& action) {
  const std::string cause = std::generic_category().message(errno);
  throw model::DataError("cannot " + action + ": " + cause);
}

std::optional<FileIdentity> identity_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

ScratchFile::ScratchFile(const std::string& folder)
    : path_(folder + "/semcep-XXXXXX"), file_(mkostemp(path_.data(), O_CLOEXEC)) {
  if (file_ < 0) fail_with_errno("make a temporary file in " + folder);
}

ScratchFile::~ScratchFile() {
  drop_name();
  close(file_);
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

FolderLock::FolderLock(const std::string& folder)
    : folder_(folder), file_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (file_ < 0) fail_with_errno("open " + folder);
  while (flock(file_, LOCK_EX) != 0) {
    if (errno == EINTR) continue;
    close(file_);
    fail_with_errno("lock " + folder);
  }
}

FolderLock::~FolderLock() { close(file_); }

void FolderLock::sync() const {
  if (fsync(file_) != 0 && errno != EINVAL) fail_with_errno("write " + folder_);
}

}  // namespace semcep::kb
