#include "engine/named_source.h"

#include <filesystem>

#include "model/diagnostic.h"

namespace semcep::engine {
namespace {

// It would pass for a URL, and its host would be called.
void refuse_bare_iri(const std::string& argument) {
  const std::size_t equals = argument.find_first_of("=?");
  if (equals == std::string::npos || argument[equals] != '=' || argument.find(':') > equals) return;
  const std::string source = argument.substr(equals + 1);
  if (std::error_code unknown;
      source == "-" || source.find("://") != std::string::npos || std::filesystem::exists(source, unknown))
    throw model::UsageError("an IRI that names a source is written in full, in <>", "write '<IRI>=SOURCE'");
}

}  // namespace

NamedSource split_name(const std::string& argument) {
  const std::size_t equals =
      argument.find_first_of("=/:", argument.starts_with('<') ? argument.find('>') : 0);
  std::error_code unknown;
  if (std::filesystem::exists(argument, unknown)) return {"", argument};
  if (equals == std::string::npos || equals == 0 || argument[equals] != '=') {
    refuse_bare_iri(argument);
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
