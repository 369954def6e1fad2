#pragma once

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include <unistd.h>

namespace semcep::connectors {

// Owns a file or a socket. A negative number is none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  // Fewer bytes than `size` only at the end of the file. False, with `errno` set, after a failure.
  [[nodiscard]] bool read_at(std::size_t offset, std::size_t size, std::string& bytes) const {
    bytes.resize(size);
    for (std::size_t filled = 0; filled < bytes.size();) {
      const ssize_t count =
          pread(number_, &bytes[filled], size - filled, static_cast<off_t>(offset + filled));
      if (count < 0 && errno != EINTR) return false;
      if (count == 0) bytes.resize(filled);
      if (count > 0) filled += count;
    }
    return true;
  }

 private:
  int number_;
};

inline std::string system_message(int error = errno) { return std::generic_category().message(error); }

}  // namespace semcep::connectors
