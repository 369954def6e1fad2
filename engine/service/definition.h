// What a client deploys, and its JSON.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/json_text.h"
#include "model/time.h"

namespace semcep::engine::service {

struct Definition {
  std::string text;
  std::map<std::string, std::string> params;
  std::vector<std::string> outputs;  // the operator's names for them
  std::optional<model::Duration> max_delay;
};

struct Revision {
  Definition definition;
  std::uint64_t number = 1;
  model::Time deployed = 0;
  std::string file;  // of a program from the command line, which may name what it likes
};

// Both throw Refusal.
Definition parse_definition(std::string_view json);
Revision parse_revision(std::string_view json);

Json as_json(const Definition& definition);
Json as_json(const Revision& revision);

// Up to 64 letters, digits, `-` and `_`, from a letter or digit on. Such a name is safe in a path or a URL.
bool is_program_name(std::string_view name);
inline constexpr const char* kNameRule =
    "a name has up to 64 letters, digits, '-' and '_', and starts with a letter or a digit";

}  // namespace semcep::engine::service
