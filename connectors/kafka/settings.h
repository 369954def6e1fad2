#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/url.h"

namespace semcep::connectors {

using KafkaProperties = std::map<std::string, std::string>;

// What `kafka://host:port,host:port/topic,topic?name=value` says.
struct KafkaSettings {
  // `options` are the names without a dot that it may have. Throws model::UsageError.
  KafkaSettings(const Url& url, std::initializer_list<std::string_view> options);

  // Empty if it is not given. With `choices`, any other value throws model::UsageError.
  [[nodiscard]] std::string option(const std::string& name,
                                   std::initializer_list<std::string_view> choices = {}) const;
  // For all that librdkafka says.
  [[nodiscard]] std::string without_secrets(std::string text) const;

  std::string shown;
  std::vector<std::string> topics;
  KafkaProperties properties;  // librdkafka's

 private:
  void set_property(const Url& url, const std::string& given);

  std::map<std::string, std::string> options_;
  std::vector<std::string> secrets_;
};

}  // namespace semcep::connectors
