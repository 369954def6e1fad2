#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

namespace semcep::model {

// Text that is written in place.
class TextBuffer {
 public:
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

  [[nodiscard]] std::size_t size() const { return used_; }
  // Leaves it empty. The text is valid until more is written.
  std::string_view take() { return {buffer_.data(), std::exchange(used_, 0)}; }

 private:
  std::vector<char> buffer_;
  std::size_t used_ = 0;
};

}  // namespace semcep::model
