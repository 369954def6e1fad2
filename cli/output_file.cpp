#include "cli/output_file.h"

#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "model/diagnostic.h"

namespace semcep::cli {

OutputFile::OutputFile(const std::string& path)
    : name_(path == "-" ? "standard output" : path),
      descriptor_(path == "-" ? dup(STDOUT_FILENO) : creat(path.c_str(), 0666)) {
  if (descriptor_ < 0) fail();
}

OutputFile::~OutputFile() { close(descriptor_); }

bool OutputFile::write(std::string_view text) {
  while (!text.empty()) {
    const auto written = ::write(descriptor_, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EPIPE) {
      return false;
    } else if (errno != EINTR) {
      fail();
    }
  }
  return true;
}

void OutputFile::fail() const {
  throw model::DataError(fmt::format("cannot write {}: {}", name_, std::strerror(errno)));
}

}  // namespace semcep::cli
