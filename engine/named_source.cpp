#include "engine/named_source.h"

#include <filesystem>

namespace semcep::engine {

NamedSource split_name(const std::string& argument) {
  const std::size_t equals =
      argument.find_first_of("=/:", argument.starts_with('<') ? argument.find('>') : 0);
  std::error_code unknown;
  if (equals == std::string::npos || equals == 0 || argument[equals] != '=' ||
      std::filesystem::exists(argument, unknown)) {
    return {"", argument};
  }
  return {argument.substr(0, equals), argument.substr(equals + 1)};
}

std::vector<std::string> names_in(const std::vector<std::string>& arguments) {
  std::vector<std::string> names;
  for (const std::string& argument : arguments) {
    if (NamedSource source = split_name(argument); !source.name.empty())
      names.push_back(std::move(source.name));
  }
  return names;
}

}  // namespace semcep::engine
