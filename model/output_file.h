#pragma once

#include <algorithm>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace semcep::model {

// Whoever read standard output has gone, as `head` does. It is no failure.
struct OutputClosed : std::exception {};

// A buffered file, written from its start. Failures throw DataError, or OutputClosed. After one, nothing more
// is written, and a named file is cut back to its last whole line.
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

  // Writes `text` at once. False in place of OutputClosed.
  bool write(std::string_view text);

 private:
  static constexpr std::size_t kFull = std::size_t{64} << 10;

  void send(std::string_view bytes);
  void send_buffer();
  // False if the reader of standard output has gone.
  [[nodiscard]] bool check() const;

  bool is_standard_;
  std::string name_;
  int file_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
  std::size_t sent_ = 0;
  std::size_t whole_lines_ = 0;  // in bytes, of those sent
  int error_ = 0;
};

}  // namespace semcep::model
