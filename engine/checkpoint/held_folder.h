#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace semcep::engine {

// A folder that one process keeps its files in, each whole or not at all. Failures throw model::DataError.
class HeldFolder {
 public:
  static constexpr const char* kPartial = ".partial";  // a file that is being written

  // Makes the folder if need be. `contents` is what messages call its files.
  HeldFolder(const std::filesystem::path& path, std::string contents, bool is_private);
  HeldFolder(const HeldFolder&) = delete;
  HeldFolder& operator=(const HeldFolder&) = delete;
  ~HeldFolder();

  // False if another process holds it.
  [[nodiscard]] bool hold() const;

  [[nodiscard]] static std::string read(const std::filesystem::path& file);
  // Both are on disk when they return.
  void replace(const std::filesystem::path& file, std::string_view bytes) const;
  void sync(const std::filesystem::path& folder) const;

  void check(std::error_code error, const std::filesystem::path& path) const;

 private:
  std::string contents_;
  int lock_ = -1;
};

}  // namespace semcep::engine
