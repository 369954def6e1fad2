#pragma once

#include <cstdio>
#include <memory>
#include <string>

namespace semcep::connectors {

// The first whole lines of a pipe in a nameless file, which can be read again and again.
class PipeCopy {
 public:
  static constexpr std::size_t kMostBytes = std::size_t{16} << 20;

  // Throws model::DataError.
  explicit PipeCopy(const std::string& location);

  [[nodiscard]] std::string path() const;
  [[nodiscard]] bool is_whole() const { return is_whole_; }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  bool is_whole_ = true;
};

}  // namespace semcep::connectors
