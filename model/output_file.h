#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "model/text_buffer.h"

namespace semcep::model {

// Whoever read standard output has gone, as `head` does. It is no failure.
struct OutputClosed : std::exception {};

// A buffered file, written from its start. What it held stays until the first bytes are sent or flushed.
// Failures throw DataError, or OutputClosed. After one, nothing more is written, and a named file is cut back
// to its last whole line.
class OutputFile : public TextBuffer {
 public:
  // Empty or `-` is standard output.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  // Writes what is left as well as it can: only `flush` reports a failure.
  ~OutputFile();

  [[nodiscard]] bool is_terminal() const;
  // False for standard output, a pipe or a device, in which nothing can be taken back.
  [[nodiscard]] bool is_own_file() const { return is_own_file_; }

  // Only whole lines are written, so whoever follows the file never sees half of one.
  void end_line() {
    put('\n');
    if (size() >= kFull) flush();
  }
  void flush();

  // Writes `text` at once. False in place of OutputClosed.
  bool write(std::string_view text);

  // Flushes, waits until an own file is on disk, and returns its length.
  std::uint64_t sync();
  // Goes on after the first `length` bytes of an own file, or at its end if it is shorter, and returns where.
  // Call it before anything is sent.
  std::uint64_t resume_at(std::uint64_t length);
  // Leaves an own file as it was, if nothing has been sent yet. Write nothing after it.
  void withdraw();

 private:
  static constexpr std::size_t kFull = std::size_t{64} << 10;

  void send(std::string_view bytes);
  void send_buffer() { send(take()); }
  // False if the reader of standard output has gone.
  [[nodiscard]] bool check() const;

  bool is_standard_;
  std::string name_;
  int file_;
  bool is_own_file_ = false;
  bool is_uncut_ = false;  // what lies past `sent_` is old
  std::size_t sent_ = 0;
  std::size_t whole_lines_ = 0;  // in bytes, of those sent
  int error_ = 0;
};

}  // namespace semcep::model
