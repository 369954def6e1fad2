#include "model/output_file.h"

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/diagnostic.h"

namespace semcep::model {
namespace {

// A closed pipe must not kill the process, and a library must not change how the process treats signals.
ssize_t write_without_sigpipe(int file, const char* bytes, std::size_t size) {
  sigset_t sigpipe;
  sigset_t before;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &sigpipe, &before);
  const ssize_t count = write(file, bytes, size);
  const int error = errno;
  if (count != static_cast<ssize_t>(size)) {
    const timespec at_once{};
    sigtimedwait(&sigpipe, nullptr, &at_once);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = error;
  return count;
}

// A temporary file that has lost its name is opened by its descriptor, which would not tell what disk is
// full.
std::string shown_name(const std::string& path) {
  if (!path.starts_with("/proc/self/fd/")) return path;
  std::error_code unreadable;
  const std::string target = std::filesystem::read_symlink(path, unreadable);
  return unreadable ? path : target;
}

// Whoever opened it has chosen whether to empty it.
bool is_inherited(const std::string& path) { return path == "/dev/stderr" || path.starts_with("/dev/fd/"); }

DataError write_error(const std::string& name, int error) {
  return DataError("cannot write " + name + ": " + std::generic_category().message(error));
}

}  // namespace

OutputFile::OutputFile(const std::string& path)
    : is_standard_(path.empty() || path == "-" || path == "/dev/stdout"),
      name_(is_standard_ ? "standard output" : shown_name(path)),
      file_(is_standard_ ? STDOUT_FILENO
                         : open(path.c_str(),
                                O_WRONLY | O_CREAT | O_CLOEXEC | (is_inherited(path) ? O_APPEND : 0), 0666)) {
  if (file_ < 0) throw write_error(name_, errno);
  struct stat status {};
  is_uncut_ = is_own_file_ =
      !is_standard_ && !is_inherited(path) && fstat(file_, &status) == 0 && S_ISREG(status.st_mode);
}

OutputFile::~OutputFile() {
  send_buffer();
  if (!is_standard_) close(file_);
}

bool OutputFile::is_terminal() const { return isatty(file_) != 0; }

void OutputFile::send(std::string_view bytes) {
  if (std::exchange(is_uncut_, false) && ftruncate(file_, static_cast<off_t>(sent_)) != 0) error_ = errno;
  while (!bytes.empty() && error_ == 0) {
    if (const ssize_t count = write_without_sigpipe(file_, bytes.data(), bytes.size()); count >= 0) {
      if (const std::size_t end = bytes.substr(0, count).rfind('\n'); end != std::string_view::npos)
        whole_lines_ = sent_ + end + 1;
      sent_ += count;
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd wish{.fd = file_, .events = POLLOUT};
      poll(&wish, 1, -1);
    } else if (errno != EINTR) {
      error_ = errno;
      // Half a row of CSV would read as other numbers. Standard output may hold what others wrote.
      if (is_own_file_) std::ignore = ftruncate(file_, static_cast<off_t>(whole_lines_));
    }
  }
}

bool OutputFile::check() const {
  if (error_ == EPIPE && is_standard_) return false;
  if (error_ != 0) throw write_error(name_, error_);
  return true;
}

void OutputFile::flush() {
  send_buffer();
  if (!check()) throw OutputClosed();
}

std::uint64_t OutputFile::sync() {
  flush();
  if (is_own_file_ && fdatasync(file_) != 0) throw write_error(name_, errno);
  return sent_;
}

std::uint64_t OutputFile::resume_at(std::uint64_t length) {
  const off_t place = lseek(file_, std::min(lseek(file_, 0, SEEK_END), static_cast<off_t>(length)), SEEK_SET);
  if (place < 0) throw write_error(name_, errno);
  return whole_lines_ = sent_ = place;
}

void OutputFile::withdraw() {
  if (std::exchange(is_uncut_, false)) take();
}

bool OutputFile::write(std::string_view text) {
  send_buffer();
  send(text);
  return check();
}

}  // namespace semcep::model
