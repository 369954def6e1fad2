#include <fmt/core.h>

#include "model/lexical.h"
#include "model/text.h"
#include "patterns/binder/statements.h"
#include "patterns/binder/types.h"
#include "sparql/analysis.h"
#include "sparql/tokens.h"

namespace semcep::patterns::binder {
namespace {

// `<...>`, a prefixed name, or the IRI as it is.
model::Value given_iri(Context& context, std::string_view text) {
  if (text.starts_with('<') && text.ends_with('>')) {
    return context.terms.iri(
        sparql::resolve_iri(context.program.prologue.base, text.substr(1, text.size() - 2)));
  }
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {};
  const auto& prefixes = context.program.prologue.prefixes;
  const auto prefix = prefixes.find(text.substr(0, colon));
  if (prefix == prefixes.end()) return context.terms.iri(text);
  return context.terms.iri(prefix->second + std::string(text.substr(colon + 1)));
}

// Reads `text` as a value like `standard`; unbound if it is none.
model::Value given_value(Context& context, std::string_view text, model::Value standard) {
  model::TermTable& terms = context.terms;
  const model::Value meaning = terms.denoted(standard);
  if (meaning.kind() == model::Kind::kIri) return given_iri(context, text);
  if (meaning.kind() == model::Kind::kDuration) {
    const auto duration = model::parse_duration(text);
    return duration ? model::Value::duration(*duration) : model::Value();
  }
  if (!terms.language(standard).empty()) return terms.tagged(text, terms.language(standard));
  const std::string_view datatype =
      meaning.is_number() ? sparql::number_datatype(text) : terms.datatype(standard);
  const bool is_malformed = !meaning.is_interned() && !model::literal_value(text, datatype).is_bound();
  return is_malformed ? model::Value() : terms.literal(text, datatype);
}

}  // namespace

void bind_param(Context& context, const syntax::Param& param) {
  const std::string& name = param.name.value;
  model::Value value = param.value.value;
  if (!value.is_bound()) {
    context.report_undeclared(param.value);
    return context.excuse("$" + name);
  }
  if (const auto given = context.options.params.find(name); given != context.options.params.end()) {
    const Family family = family_of(sparql::make_constant(value), {}, context.terms);
    value = given_value(context, given->second, value);
    if (!value.is_bound()) {
      throw model::UsageError(
          fmt::format("--param {} needs {}, and '{}' is none", name, describe(family),
                      model::printable(given->second)),
          fmt::format("its default at {} is {}", context.program.files.place(param.value.span),
                      context.text(param.value.span)));
    }
  }
  if (!context.extensions.params.emplace(name, value).second) {
    context.error(param.name.span, fmt::format("${} is declared twice", name),
                  fmt::format("keep one; --param {}=... gives it another value", name));
  }
}

void check_given_params(const Context& context) {
  std::vector<std::string> names;
  names.reserve(context.extensions.params.size());
  for (const auto& [name, value] : context.extensions.params) names.push_back(name);
  for (const auto& [name, text] : context.options.params) {
    if (context.extensions.params.contains(name)) continue;
    throw model::UsageError(fmt::format("the program has no PARAM '{}'", model::printable(name)),
                            suggestion(name, names, "--param sets only what a PARAM statement declares"));
  }
}

}  // namespace semcep::patterns::binder
