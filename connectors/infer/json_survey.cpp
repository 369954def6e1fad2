#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <simdjson.h>

#include "connectors/cells/encoding.h"
#include "connectors/formats/json_format.h"
#include "connectors/infer/survey.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

namespace json = simdjson::ondemand;

// Past these, keys are data rather than names.
constexpr std::size_t kMostKeys = 1000;
constexpr std::size_t kDeepestKey = 8;

// The paths to the values of the records, in the order in which they first come.
class KeyCollector {
 public:
  // A malformed record gives the keys before its fault.
  void add(std::string_view record) {
    const simdjson::padded_string text(as_utf8(record));
    json::document document;
    json::object object;
    if (parser_.iterate(text).get(document) == simdjson::SUCCESS &&
        document.get_object().get(object) == simdjson::SUCCESS)
      add_members(object, "", 1);
  }

  std::vector<std::string> values;
  std::vector<std::string> arrays;

 private:
  bool add_members(json::object& object, const std::string& prefix, std::size_t depth) {
    for (auto member : object) {
      std::string_view key;
      json::value value;
      if (member.unescaped_key().get(key) != simdjson::SUCCESS ||
          member.value().get(value) != simdjson::SUCCESS)
        return false;
      const std::string path = prefix + std::string(model::trimmed(key));
      if (const std::string_view token = value.raw_json_token(); !token.starts_with('{')) {
        if (!model::trimmed(key).empty() && seen_.size() < kMostKeys && seen_.insert(path).second)
          (token.starts_with('[') ? arrays : values).push_back(path);
      } else if (json::object inner; depth < kDeepestKey) {
        if (value.get_object().get(inner) != simdjson::SUCCESS || !add_members(inner, path + '.', depth + 1))
          return false;
      }
    }
    return true;
  }

  json::parser parser_;
  std::set<std::string> seen_{"@time"};
};

// The outermost, and of those the one that pandas and many services call `data`.
std::string likeliest_array(const std::vector<std::string>& paths) {
  return std::ranges::min(paths, {}, [](const std::string& path) {
    return std::pair(std::ranges::count(path, '.'), path != "data");
  });
}

std::string name_of(Family family) {
  if (family == Family::kJsonLines) return "JSON Lines";
  return family == Family::kJsonArray ? "a JSON array" : "indented JSON objects";
}

}  // namespace

Survey survey_json(const Sample& sample, Family family) {
  const Layout layout = json_layout(family, sample, {});
  std::string padded = std::string(sample.text) + layout.format->line_end();
  const std::size_t size = padded.size();
  padded.append(kPadding, '\0');
  const std::string_view text(padded.data(), size);
  Records records;
  layout.format->make_splitter()->split(text, false, records);
  KeyCollector keys;
  for (const Extent extent : records.extents) keys.add(extent.in(text));

  const std::string arrays = model::printable(fmt::format("{}", fmt::join(keys.arrays, ", ")));
  if (keys.values.empty() || (records.extents.size() == 1 && !keys.arrays.empty() &&
                              family != Family::kJsonArray && text.find("},") != std::string_view::npos)) {
    throw model::DataError(fmt::format("{}: there are no JSON objects that could be events", sample.name),
                           keys.arrays.empty()
                               ? "each event is an object, with a key for each attribute"
                               : fmt::format("take the array out of its object first: jq -c '.{}[]'",
                                             model::printable(likeliest_array(keys.arrays))));
  }
  Survey survey{.is_json = true, .findings = {{"format", name_of(family)}}};
  if (!arrays.empty()) survey.findings.push_back({"left out", "arrays cannot be read: " + arrays});
  for (const std::string& path : keys.values) survey.columns.push_back({{path}, path});
  return survey;
}

}  // namespace semcep::connectors
