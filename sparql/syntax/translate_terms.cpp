#include <fmt/core.h>

#include "model/text.h"
#include "model/vocabulary.h"
#include "sparql/syntax/translator.h"
#include "sparql/tokens.h"

namespace semcep::sparql::syntax {
namespace {

using Role = Variable::Role;

std::string prefix_hint(const std::string& prefix, const Prologue& prologue) {
  if (prefix == "http" || prefix == "https" || prefix == "urn") return "a whole IRI stands in angle brackets";
  const std::map<std::string_view, std::string_view> usual{{"rdf", model::iri::kRdf},
                                                           {"rdfs", model::iri::kRdfs},
                                                           {"owl", model::iri::kOwl},
                                                           {"xsd", model::xsd::kPrefix},
                                                           {"math", model::iri::kMath}};
  if (const auto found = usual.find(prefix); found != usual.end()) {
    return fmt::format("declare it first: PREFIX {}: <{}>", prefix, found->second);
  }
  std::vector<std::string> declared;
  declared.reserve(prologue.prefixes.size());
  for (const auto& [name, iri] : prologue.prefixes) declared.push_back(name);
  if (const auto near = model::closest_name(prefix, declared))
    return fmt::format("did you mean '{}:'?", *near);
  return fmt::format("declare it first: PREFIX {}: <...>", model::printable(prefix));
}

}  // namespace

Translator::Translator(const ParseContext& context) : context_(context) {
  for (Slot slot = 0; slot < context.variables.size(); ++slot) {
    const Variable& variable = context.variables[slot];
    if (variable.role != Role::kHidden) slots_.try_emplace({variable.role, variable.name}, slot);
  }
}

Translator::Scoped<std::size_t> Translator::chain_of(std::size_t links, const Tree& tree) {
  if (chain_ + links > kMaxChain) {
    fail(tree.span, fmt::format("more than {} operations build on one another here", kMaxChain),
         "gather some of them in brackets");
  }
  return {chain_, chain_ + links};
}

Slot Translator::add_variable(Variable variable) {
  context_.variables.push_back(std::move(variable));
  return static_cast<Slot>(context_.variables.size() - 1);
}

Slot Translator::slot_of(const Tree& tree, Role role) {
  const auto [entry, is_new] = slots_.try_emplace({role, tree.text}, kNoSlot);
  if (is_new) entry->second = add_variable({tree.text, role, tree.span});
  return entry->second;
}

// A variable that is to be bound or projected.
Slot Translator::target(const Tree& variable) {
  const Node node = term(variable);
  if (!node.is_variable()) {
    fail(variable.span, fmt::format("${} is a PARAM, and a variable is needed here", variable.text),
         "choose another name for the variable");
  }
  return node.slot;
}

Slots Translator::named_among(Slots slots) const {
  std::erase_if(slots, [this](Slot slot) { return context_.variables[slot].role != Role::kNamed; });
  return slots;
}

std::string Translator::shown(Slot slot) const {
  return '?' + model::printable(context_.variables[slot].name);
}

std::string Translator::iri_text(const Tree& tree) const {
  if (tree.kind == Kind::kIri) return resolve_iri(context_.prologue.base, tree.text);
  const std::size_t colon = tree.text.find(':');
  const std::string prefix = tree.text.substr(0, colon);
  const auto declared = context_.prologue.prefixes.find(prefix);
  if (declared == context_.prologue.prefixes.end()) {
    fail(tree.span, fmt::format("the prefix '{}:' is not declared", model::printable(prefix)),
         prefix_hint(prefix, context_.prologue));
  }
  return declared->second + tree.text.substr(colon + 1);
}

model::Value Translator::constant(const Tree& tree) {
  model::TermTable& terms = context_.terms;
  switch (tree.kind) {
    case Kind::kUndef: return {};
    case Kind::kTypeKeyword: return terms.iri(model::iri::kType);
    case Kind::kAtKeyword: return terms.iri(kAt);
    case Kind::kString: return terms.string(tree.text);
    case Kind::kNumber: return terms.literal(tree.text, number_datatype(tree.text));
    case Kind::kBoolean: return model::Value::boolean(model::equal_ignoring_case(tree.text, "true"));
    case Kind::kDuration: return model::Value::duration(*model::parse_duration(tree.text));
    case Kind::kLiteral: {
      const std::string& text = tree.children.front().text;
      const Tree& suffix = tree.children.back();
      return suffix.kind == Kind::kLanguage ? terms.tagged(text, suffix.text)
                                            : terms.literal(text, iri_text(suffix));
    }
    default: return terms.iri(iri_text(tree));
  }
}

Node Translator::term(const Tree& tree) {
  if (tree.kind == Kind::kAttribute || tree.kind == Kind::kName) {
    return {.slot = slot_of(tree, Role::kParameter), .span = tree.span};
  }
  if (tree.kind != Kind::kVariable) return {.constant = constant(tree), .span = tree.span};
  if (extended() && context_.text[tree.span.begin] == '$') {
    const auto& params = context_.extensions->params;
    if (const auto param = params.find(tree.text); param != params.end()) {
      return {.constant = param->second, .span = tree.span};
    }
  }
  return {.slot = slot_of(tree, Role::kNamed), .span = tree.span};
}

}  // namespace semcep::sparql::syntax
