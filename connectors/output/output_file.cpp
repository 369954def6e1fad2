#include "connectors/output/output_file.h"

#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "connectors/sink.h"
#include "model/diagnostic.h"

namespace semcep::connectors {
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

model::DataError write_error(const std::string& name, int error) {
  return model::DataError("cannot write " + name + ": " + std::generic_category().message(error));
}

}  // namespace

OutputFile::OutputFile(const std::string& path)
    : is_standard_(path.empty() || path == "-"),
      name_(is_standard_ ? "standard output" : path),
      file_(is_standard_ ? STDOUT_FILENO
                         : open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (file_ < 0) throw write_error(name_, errno);
}

OutputFile::~OutputFile() {
  write_buffer();
  if (!is_standard_) close(file_);
}

bool OutputFile::is_terminal() const { return isatty(file_) != 0; }

int OutputFile::write_buffer() {
  std::string_view rest(buffer_.data(), std::exchange(used_, 0));
  while (!rest.empty()) {
    if (const ssize_t count = write_without_sigpipe(file_, rest.data(), rest.size()); count >= 0) {
      rest.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd wish{.fd = file_, .events = POLLOUT};
      poll(&wish, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

void OutputFile::flush() {
  const int error = write_buffer();
  if (error == EPIPE && is_standard_) throw OutputClosed();
  if (error != 0) throw write_error(name_, error);
}

}  // namespace semcep::connectors
