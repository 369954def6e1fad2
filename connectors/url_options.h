#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "connectors/url.h"

namespace semcep::connectors {

// Reads the options of a URL, which it borrows. A wrong one throws model::UsageError, and no message shows a
// secret.
class UrlOptions {
 public:
  explicit UrlOptions(const Url& url) : url_(url) {}

  [[nodiscard]] const Url& url() const { return url_; }

  // For an option that may be repeated.
  std::vector<std::string> texts(const std::string& name);
  // These are empty if it is absent.
  std::string text(const std::string& name);
  std::string readable_file(const std::string& name);
  // Also from the file that `name-file` names, less its last line end, or from the variable of `name-env`.
  std::vector<std::string> secrets(const std::string& name);
  std::string secret(const std::string& name);

  // The name alone is true.
  bool flag(const std::string& name);
  std::size_t number(const std::string& name, std::size_t most, std::size_t usual);
  std::chrono::seconds seconds(const std::string& name, std::chrono::seconds least,
                               std::chrono::seconds usual);

  // Refuses any option that was not asked for, and lists those that were.
  void refuse_others() const;
  [[noreturn]] void refuse(const std::string& why, const std::string& hint = {}) const;

 private:
  [[nodiscard]] std::string only(const std::string& name, std::vector<std::string> values) const;

  const Url& url_;
  std::vector<std::string> known_;
};

}  // namespace semcep::connectors
