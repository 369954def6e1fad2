#include "connectors/kafka/settings.h"

#include <algorithm>
#include <array>
#include <sstream>

#include <fmt/format.h>

#include "connectors/url_options.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

// What is promised of delivery rests on the first group. The others would load code or run commands.
constexpr std::array<std::string_view, 16> kReserved{
    "bootstrap.servers",      "metadata.broker.list", "group.id",
    "enable.auto.commit",     "auto.commit.enable",   "enable.auto.offset.store",
    "enable.partition.eof",   "enable.idempotence",   "transactional.id",
    "message.timeout.ms",     "delivery.timeout.ms",  "offset.store.method",
    "plugin.library.paths",   "ssl.engine.location",  "ssl.providers",
    "sasl.kerberos.kinit.cmd"};

bool is_topic(std::string_view name) {
  constexpr std::size_t kLongestTopic = 249;
  return !name.empty() && name.size() <= kLongestTopic && std::ranges::all_of(name, [](char c) {
    return model::is_digit(c) || (model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z') || c == '.' ||
           c == '_' || c == '-';
  });
}

bool is_secret(std::string_view name) {
  return name.ends_with("password") || name.ends_with("secret") || name.ends_with(".pem") ||
         name.ends_with(".config");
}

// `sasl.password-file` and `sasl.password-env` say where to find `sasl.password`.
std::string without_origin(const std::string& name) {
  return name.ends_with("-file") || name.ends_with("-env") ? name.substr(0, name.rfind('-')) : name;
}

}  // namespace

KafkaSettings::KafkaSettings(const Url& url, std::initializer_list<std::string_view> options)
    : shown(url.shown) {
  constexpr const char* kForm = "write kafka://host:9092/topic";
  if (url.hosts.empty()) throw model::UsageError(shown + " names no broker", kForm);
  std::istringstream list(url.path);
  for (std::string topic; std::getline(list, topic, ',');) {
    if (!is_topic(topic)) {
      throw model::UsageError(fmt::format("{}: '{}' is no name of a topic", shown, model::printable(topic)),
                              "a topic has letters, digits, '.', '_' and '-'");
    }
    if (std::ranges::count(topics, topic) == 0) topics.push_back(topic);
  }
  if (topics.empty()) throw model::UsageError(shown + " names no topic", kForm);

  properties["bootstrap.servers"] = url.hosts;
  if (!url.user.empty()) {
    properties["security.protocol"] = "sasl_ssl";
    if (UrlOptions(url).texts("sasl.mechanisms").empty()) properties["sasl.mechanism"] = "PLAIN";
    properties["sasl.username"] = url.user;
    if (!url.password.empty()) properties["sasl.password"] = secrets_.emplace_back(url.password);
  }
  for (const auto& [name, value] : url.options) {
    if (name.find('.') != std::string::npos || without_origin(name) == "password") {
      set_property(url, name);
    } else if (std::ranges::count(options, name) != 0) {
      options_[name] = value;
    } else {
      throw model::UsageError(fmt::format("{} has no option '{}'", shown, model::printable(name)),
                              fmt::format("it takes {}, and those properties of librdkafka that have a dot",
                                          fmt::join(options, ", ")));
    }
  }
}

void KafkaSettings::set_property(const Url& url, const std::string& given) {
  const std::string name = without_origin(given);
  UrlOptions options(url);
  if (std::ranges::count(kReserved, name.substr(name.starts_with("topic.") ? 6 : 0)) != 0) {
    options.refuse(model::printable(given) + " cannot be set",
                   name == "group.id" ? "name a source's group with group=" : "");
  }
  // librdkafka gives some properties a meaning when they are empty.
  const bool is_emptied = given == name && options.texts(name) == std::vector<std::string>(1);
  const std::string value = is_emptied ? "" : options.secret(name);
  if (!value.empty() && (given != name || is_secret(name))) secrets_.push_back(value);
  properties[name == "password" ? "sasl.password" : name] = value;
}

std::string KafkaSettings::option(const std::string& name,
                                  std::initializer_list<std::string_view> choices) const {
  const auto found = options_.find(name);
  if (found == options_.end()) return {};
  if (choices.size() == 0 || std::ranges::count(choices, found->second) != 0) return found->second;
  throw model::UsageError(fmt::format("{}: {} cannot be '{}'", shown, name, model::printable(found->second)),
                          fmt::format("choose from: {}", fmt::join(choices, ", ")));
}

std::string KafkaSettings::without_secrets(std::string text) const {
  constexpr std::string_view kMask = "***";
  for (const std::string& secret : secrets_) {
    for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += kMask.size())
      text.replace(at, secret.size(), kMask);
  }
  return text;
}

}  // namespace semcep::connectors
