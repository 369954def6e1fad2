#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace semcep::connectors {

// A buffered file. Failures throw model::DataError, or OutputClosed if the reader of standard output has
// gone.
class OutputFile {
 public:
  // Empty or `-` is standard output.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  // Writes what is left as well as it can: only `flush` reports a failure.
  ~OutputFile();

  [[nodiscard]] bool is_terminal() const;

  // Returns room for `size` bytes. Fill some, and pass their end to `commit`.
  char* room(std::size_t size) {
    if (buffer_.size() - used_ < size) buffer_.resize(2 * (used_ + size));
    return buffer_.data() + used_;
  }
  void commit(const char* end) { used_ = end - buffer_.data(); }

  void put(std::string_view text) { commit(std::ranges::copy(text, room(text.size())).out); }
  void put(char c) {
    *room(1) = c;
    ++used_;
  }

  // Only whole lines are written, so whoever follows the file never sees half of one.
  void end_line() {
    put('\n');
    if (used_ >= kFull) flush();
  }
  void flush();

 private:
  static constexpr std::size_t kFull = std::size_t{64} << 10;

  // Returns errno, or 0.
  int write_buffer();

  bool is_standard_;
  std::string name_;
  int file_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
};

}  // namespace semcep::connectors
