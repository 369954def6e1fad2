#include "connectors/transports/event_stream.h"

#include <algorithm>

#include "model/lexical.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

EventStreamParser::EventStreamParser(std::string last_id, std::size_t longest)
    : longest_(longest), lines_(true, longest + 2 * kLongestName), id_(std::move(last_id)) {}

void EventStreamParser::parse(std::string_view bytes, const OnEvent& on_event) {
  lines_.split(bytes, [&](LineSplitter::Line line) {
    if (std::exchange(is_at_start_, false) && line.text.starts_with(kByteOrderMark))
      line.text.remove_prefix(kByteOrderMark.size());
    if (!line.text.empty()) return take_field(line.text);
    if (!data_.empty()) data_.pop_back();
    const bool is_too_long = std::exchange(is_too_long_, false);
    on_event({type_.empty() ? "message" : std::string_view(type_), is_too_long ? "" : std::string_view(data_),
              id_, is_too_long});
    type_.clear();
    data_.clear();
  });
}

// What is left of a line that was cut is still too long for any field.
void EventStreamParser::take_field(std::string_view line) {
  const std::string_view name = line.substr(0, line.find(':'));
  std::string_view value = line.substr(std::min(name.size() + 1, line.size()));
  if (value.starts_with(' ')) value.remove_prefix(1);
  if (name == "data") {
    is_too_long_ = is_too_long_ || data_.size() + value.size() > longest_;
    if (!is_too_long_) data_.append(value).push_back('\n');
  } else if (name == "event") {
    type_ = value.substr(0, kLongestName);
  } else if (name == "id") {
    if (value.size() <= kLongestName && value.find('\0') == std::string_view::npos) id_ = value;
  } else if (name == "retry" && std::ranges::all_of(value, model::is_digit)) {
    retry_ = std::chrono::milliseconds(model::parse_integer(value).value_or(retry_.count()));
  }
}

}  // namespace semcep::connectors
