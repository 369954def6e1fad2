#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "connectors/limits.h"

namespace semcep::connectors {

// Cuts bytes into lines, however they are split as they come.
class LineSplitter {
 public:
  struct Line {
    std::string_view text;  // without its end; of a line that is too long, only the start
    bool is_too_long;
  };

  // A line ends at LF or CRLF, and also at a lone CR if `ends_at_return`.
  explicit LineSplitter(bool ends_at_return = false, std::size_t longest = kLongestRecord)
      : ends_at_return_(ends_at_return), longest_(longest) {}

  void split(std::string_view bytes, const auto& on_line) {
    while (!bytes.empty()) {
      if (std::exchange(is_after_return_, false) && bytes.front() == '\n') bytes.remove_prefix(1);
      const std::size_t end = ends_at_return_ ? bytes.find_first_of("\r\n") : bytes.find('\n');
      std::string_view text = bytes.substr(0, end);
      if (end == std::string_view::npos) return hold(text);
      is_after_return_ = bytes[end] == '\r';
      bytes.remove_prefix(end + 1);
      if (!held_.empty()) {
        hold(text);
        text = held_;
      }
      if (text.ends_with('\r')) text.remove_suffix(1);
      on_line(Line{text.substr(0, longest_), text.size() > longest_});
      if (!held_.empty()) std::string().swap(held_);
    }
  }

  // The bytes of an unfinished line.
  [[nodiscard]] std::size_t held() const { return held_.size(); }

 private:
  // Two bytes more tell a line that is too long from one that ends in CRLF.
  void hold(std::string_view text) { held_ += text.substr(0, longest_ + 2 - held_.size()); }

  bool ends_at_return_;
  std::size_t longest_;
  std::string held_;
  bool is_after_return_ = false;
};

}  // namespace semcep::connectors
