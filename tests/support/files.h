#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace semcep::tests {

// A fresh folder that is removed with this object.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "semcep-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string path(std::string_view name = "") const { return path_ / name; }

  // Returns the path of the file.
  std::string write(std::string_view name, std::string_view content) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
  }

 private:
  std::filesystem::path path_;
};

inline std::string contents_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

// Third-party data is not shipped. It is looked for under $SEMCEP_DATA, else beside the checkout;
// where it is absent this says so, and the test returns early.
inline std::optional<std::string> public_data(std::string_view name) {
  const char* root = std::getenv("SEMCEP_DATA");
  const auto path =
      std::filesystem::path(root != nullptr ? root : SEMCEP_SOURCE_DIR "/../shared/data") / name;
  if (std::filesystem::exists(path)) return path.lexically_normal();
  std::cout << "skipped: the data set " << name << " is absent\n";
  return std::nullopt;
}

}  // namespace semcep::tests
