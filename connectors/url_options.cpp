#include "connectors/url_options.h"

#include <algorithm>
#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>

#include "connectors/descriptor.h"
#include "model/diagnostic.h"
#include "model/lexical.h"
#include "model/text.h"
#include "model/time.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kLongestSecret = std::size_t{1} << 20;
constexpr std::chrono::seconds kLongestTime = std::chrono::hours(1);

}  // namespace

std::vector<std::string> UrlOptions::texts(const std::string& name) {
  known_.push_back(name);
  std::vector<std::string> values;
  for (const auto& [given, value] : url_.options) {
    if (given == name) values.push_back(value);
  }
  return values;
}

std::string UrlOptions::only(const std::string& name, std::vector<std::string> values) const {
  if (values.size() > 1) refuse("'" + name + "' is given more than once");
  if (values.empty()) return {};
  if (values[0].empty()) refuse("'" + name + "' is empty");
  return std::move(values[0]);
}

std::string UrlOptions::text(const std::string& name) { return only(name, texts(name)); }

std::string UrlOptions::readable_file(const std::string& name) {
  std::string path = text(name);
  if (!path.empty() && access(path.c_str(), R_OK) != 0)
    refuse(fmt::format("cannot read the {} {}: {}", name, model::printable(path), system_message()));
  return path;
}

std::vector<std::string> UrlOptions::secrets(const std::string& name) {
  std::vector<std::string> values = texts(name);
  for (const std::string& path : texts(name + "-file")) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    std::string& value = values.emplace_back();
    if (!file || !file.read_at(0, kLongestSecret + 1, value))
      refuse(fmt::format("cannot read the {}-file {}: {}", name, model::printable(path), system_message()));
    if (value.size() > kLongestSecret) refuse("the " + name + "-file is over 1 MiB");
    value.erase(value.find_last_not_of("\r\n") + 1);
    value.shrink_to_fit();
  }
  for (const std::string& variable : texts(name + "-env")) {
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr) refuse("the variable that '" + name + "-env' names is not set");
    values.emplace_back(value);
  }
  if (std::ranges::any_of(values, [](const std::string& value) { return value.find('\0') < value.size(); }))
    refuse("'" + name + "' has a null byte in it");
  return values;
}

std::string UrlOptions::secret(const std::string& name) { return only(name, secrets(name)); }

bool UrlOptions::flag(const std::string& name) {
  std::vector<std::string> values = texts(name);
  std::ranges::replace(values, std::string(), std::string("true"));
  const std::string value = only(name, values);
  if (!value.empty() && value != "true" && value != "false") refuse("'" + name + "' must be true or false");
  return value == "true";
}

std::size_t UrlOptions::number(const std::string& name, std::size_t most, std::size_t usual) {
  const std::string value = text(name);
  if (value.empty()) return usual;
  const auto number = model::parse_integer(value);
  if (!number || *number < 1 || std::cmp_greater(*number, most))
    refuse(fmt::format("'{}' must be a number from 1 to {}", name, model::with_thousands(most)));
  return *number;
}

std::chrono::seconds UrlOptions::seconds(const std::string& name, std::chrono::seconds least,
                                         std::chrono::seconds usual) {
  const std::string value = text(name);
  if (value.empty()) return usual;
  const std::chrono::nanoseconds duration(model::parse_duration(value).value_or(0));
  if (duration < least || duration > kLongestTime)
    refuse(fmt::format("'{}' must be a duration from {}s to 1h", name, least.count()));
  return std::chrono::ceil<std::chrono::seconds>(duration);
}

void UrlOptions::refuse_others() const {
  for (const auto& [name, value] : url_.options) {
    if (std::ranges::find(known_, name) != known_.end()) continue;
    // One with no value may be the rest of a secret that has an `&` in it.
    const bool is_safe = !value.empty() || url_.options.size() == 1 || model::closest_name(name, known_);
    refuse(is_safe ? "there is no option '" + model::printable(name) + "'" : "an option is unknown",
           fmt::format("its options are {}", fmt::join(known_, ", ")));
  }
}

void UrlOptions::refuse(const std::string& why, const std::string& hint) const {
  throw model::UsageError(model::printable(url_.shown) + ": " + why, hint);
}

}  // namespace semcep::connectors
