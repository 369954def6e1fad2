#include "engine/infer.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "connectors/infer.h"
#include "connectors/infer/names.h"
#include "model/diagnostic.h"
#include "model/term.h"
#include "model/text.h"
#include "model/unicode.h"
#include "patterns/syntax/reader.h"

namespace semcep::engine {
namespace {

using patterns::syntax::is_reserved;

constexpr std::size_t kWhole = std::string::npos;

std::string name_after(const std::string& location) {
  const std::string file = std::filesystem::path(location).filename();
  const std::string name = connectors::plain_name(file.substr(0, file.find('.')));
  return name.empty() || name.starts_with('_') || is_reserved(name) ? "events" : name;
}

std::string spelled(const std::string& name) {
  if (name.find('`') != std::string::npos || model::printable(name, kWhole) != name)
    throw model::UsageError(fmt::format("--name cannot be '{}'", model::printable(name)));
  const auto is_plain = [](char c) {
    return c == '_' || model::is_digit(c) || (model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z');
  };
  const bool is_word = name == connectors::plain_name(name) ||
                       (std::ranges::all_of(name, is_plain) && !model::is_digit(name.front()));
  return is_word && !is_reserved(name) ? name : '`' + name + '`';
}

// JSON's escapes are SPARQL's too.
std::string literal_of(std::string_view text) {
  std::string literal;
  model::append_json_string(literal, text);
  return literal;
}

std::string declaration_of(const model::Attribute& attribute) {
  std::string text = fmt::format("{} {}", attribute.name, patterns::syntax::type_name(attribute.type));
  if (!attribute.from.empty()) text += " FROM";
  for (const model::InputColumn& column : attribute.from)
    text += ' ' + (column.number != 0 ? std::to_string(column.number) : literal_of(column.name));
  if (!attribute.format.empty()) text += " FORMAT " + literal_of(attribute.format);
  return text;
}

std::string body_of(const connectors::Inference& inference) {
  if (const auto& property = inference.rdf_time_property) {
    std::string text = property->empty() ? "RDF" : "RDF TIME ";
    if (!property->empty()) model::append_ntriples(text, {model::TermType::kIri, *property});
    return text + '\n';
  }
  std::string text = "(\n";
  const auto& attributes = inference.schema.attributes;
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    text += "  " + declaration_of(attributes[i]) + (i + 1 < attributes.size() ? "," : "");
    if (!inference.remarks[i].empty()) text += "  # " + model::printable(inference.remarks[i], kWhole);
    text += '\n';
  }
  return text + ")\n";
}

}  // namespace

InferredStream infer(const std::string& location, const std::string& name) {
  const std::string stream = name.empty() ? name_after(location) : spelled(name);
  const connectors::Inference inference = connectors::infer_stream(location);
  InferredStream inferred{.warnings = inference.doubts};
  for (const auto& [topic, text] : inference.findings)
    inferred.program += fmt::format("# {:<10}{}\n", topic + ':', model::printable(text, kWhole));
  inferred.program += fmt::format("STREAM {} {}", stream, body_of(inference));
  return inferred;
}

}  // namespace semcep::engine
