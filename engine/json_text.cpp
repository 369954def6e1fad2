#include "engine/json_text.h"

namespace semcep::engine {

Json Json::raw(std::string_view json) {
  Json value;
  value.text = json;
  return value;
}

Json Json::object(const JsonMembers& members) {
  Json json = raw("{");
  for (const auto& [name, value] : members) {
    if (json.text.size() > 1) json.text += ',';
    model::append_json_string(json.text, name);
    json.text.append(":").append(value.text);
  }
  json.text += '}';
  return json;
}

}  // namespace semcep::engine
