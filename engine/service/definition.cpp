#include "engine/service/definition.h"

#include <algorithm>

#include <boost/json/parse.hpp>

#include "engine/service/refusal.h"

namespace semcep::engine::service {
namespace {

namespace json = boost::json;

[[noreturn]] void refuse(const std::string& reason, const std::string& hint = {}) {
  throw Refusal(Refusal::Kind::kMalformed, reason, hint);
}

json::value parse(std::string_view text) {
  json::error_code error;
  json::value value = json::parse(text, error);
  if (error) refuse("the definition is not valid JSON: " + error.message());
  return value;
}

const json::object& object_of(const json::value& value, const std::string& what) {
  if (!value.is_object()) refuse(what + " must be an object");
  return value.get_object();
}

std::string string_of(const json::value& value, const std::string& what) {
  if (!value.is_string()) refuse(what + " must be a string");
  return std::string(value.get_string());
}

void read_member(const std::string& name, const json::value& value, Definition& definition) {
  if (name == "text") {
    definition.text = string_of(value, "'text'");
  } else if (name == "params") {
    for (const json::key_value_pair& param : object_of(value, "'params'")) {
      definition.params[param.key()] =
          string_of(param.value(), "the param '" + model::printable(param.key()) + "'");
    }
  } else if (name == "outputs") {
    if (!value.is_array()) refuse("'outputs' must be an array of names");
    for (const json::value& output : value.get_array())
      definition.outputs.push_back(string_of(output, "each of 'outputs'"));
  } else if (name == "max_delay") {
    if (value.is_null()) return;
    definition.max_delay = model::parse_duration(string_of(value, "'max_delay'"));
    if (definition.max_delay.value_or(-1) < 0) refuse("'max_delay' must be a duration, such as \"2s\"");
  } else {
    refuse("a definition has no member '" + model::printable(name) + "'",
           "it has text, params, outputs and max_delay");
  }
}

Definition definition_of(const json::value& value) {
  Definition definition;
  const json::object& object = object_of(value, "a definition");
  for (const json::key_value_pair& member : object) read_member(member.key(), member.value(), definition);
  if (!object.contains("text")) refuse("the definition lacks the program's 'text'");
  return definition;
}

}  // namespace

Definition parse_definition(std::string_view json) { return definition_of(parse(json)); }

Revision parse_revision(std::string_view json) {
  const json::value value = parse(json);
  const json::object& object = object_of(value, "a revision");
  const auto member = [&](const std::string& name) -> const json::value& {
    if (!object.contains(name)) refuse("it lacks '" + name + "'");
    return object.at(name);
  };
  const auto deployed = model::parse_date_time(string_of(member("deployed"), "'deployed'"));
  if (!deployed || !member("revision").is_int64()) refuse("its time or its number is wrong");
  return {definition_of(member("definition")), static_cast<std::uint64_t>(member("revision").get_int64()),
          *deployed};
}

Json as_json(const Definition& definition) {
  const std::optional<model::Duration> delay = definition.max_delay;
  return Json::object({{"text", definition.text},
                       {"params", Json::map(definition.params)},
                       {"outputs", Json::array(definition.outputs)},
                       {"max_delay", delay ? Json(model::format_duration(*delay)) : Json()}});
}

Json as_json(const Revision& revision) {
  return Json::object({{"revision", revision.number},
                       {"deployed", model::format_time(revision.deployed)},
                       {"definition", as_json(revision.definition)}});
}

bool is_program_name(std::string_view name) {
  constexpr std::size_t kLongest = 64;
  const auto is_plain = [](char c) {
    return model::is_digit(c) || (model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z');
  };
  return !name.empty() && name.size() <= kLongest && is_plain(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return is_plain(c) || c == '-' || c == '_'; });
}

}  // namespace semcep::engine::service
