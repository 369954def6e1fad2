#include "patterns/binder/predicates.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/text.h"
#include "patterns/binder/query_windows.h"

namespace semcep::patterns::binder {
namespace {

using Origin = Predicate::Origin;

bool is_triple(const syntax::RuleAtom& atom) { return atom.name == "triple" && atom.arguments.size() == 3; }

Predicate named_as(const syntax::RuleAtom& atom, Origin origin, std::string other = {}) {
  return {.name = atom.name,
          .arity = atom.arguments.size(),
          .origin = origin,
          .other = std::move(other),
          .span = atom.span};
}

// The attributes that an atom always has, and the `start` that it may have after them.
std::pair<std::vector<std::size_t>, std::optional<std::size_t>> attributes_of(const Stream& stream) {
  const std::optional<std::size_t> start =
      stream.producer ? find_attribute(stream.schema, "start") : std::nullopt;
  std::vector<std::size_t> attributes;
  for (std::size_t each = 0; each < stream.schema.attributes.size(); ++each) {
    if (!stream.schema.attributes[each].name.empty() && each != stream.schema.time_attribute && each != start)
      attributes.push_back(each);
  }
  return {attributes, start};
}

}  // namespace

Predicates::Predicates(Context& context, RuleContext& block, const std::vector<syntax::Rule>& rules)
    : context_(context), block_(block) {
  for (const syntax::Rule& rule : rules) {
    if (rule.head) heads_.emplace(rule.head->name, rule.head->arguments.size());
  }
}

std::size_t Predicates::of(const syntax::RuleAtom& atom) {
  const model::Value other = atom.other.constant;
  const bool is_own = !other.is_bound() ||
                      (other.kind() == model::Kind::kString && context_.terms.text(other) == block_.name);
  Predicate found = is_own ? unqualified(atom) : qualified(atom, std::string(context_.terms.text(other)));
  const auto identity = [](const Predicate& each) {
    return std::tie(each.name, each.arity, each.origin, each.other);
  };
  const std::size_t number =
      std::ranges::find(block_.predicates, identity(found), identity) - block_.predicates.begin();
  if (number == block_.predicates.size()) block_.predicates.push_back(std::move(found));
  return number;
}

bool Predicates::is_shown_atom(const Context::Symbol& symbol) const {
  return symbol.producer && !context_.program.producers[*symbol.producer].result.has_start;
}

Predicate Predicates::unqualified(const syntax::RuleAtom& atom) {
  if (is_triple(atom)) return named_as(atom, Origin::kKnowledge);
  Predicate predicate = named_as(atom, Origin::kOwn);
  const bool is_head = heads_.contains({predicate.name, predicate.arity});
  const Context::Symbol* symbol = context_.find({{atom.name}});
  if (symbol == nullptr && !is_head && predicate.signature() == "now/1") predicate.origin = Origin::kClock;
  if (symbol == nullptr || (is_head && !symbol->source)) return predicate;
  if (const std::optional<Source> source = context_.source({atom.name, atom.span})) {
    if (!fit_to_events(predicate, *source) && !is_head) report_arity(predicate, *source);
  }
  return predicate;
}

Predicate Predicates::qualified(const syntax::RuleAtom& atom, const std::string& other) {
  const bool is_iri = atom.other.constant.kind() == model::Kind::kIri;
  const bool is_knowledge =
      std::ranges::count(context_.program.knowledge, other, &KnowledgeSource::name) > 0 ||
      std::ranges::count(context_.options.knowledge_names, is_iri ? "<" + other + ">" : other) > 0;
  if (is_knowledge) {
    if (!is_triple(atom))
      context_.error(atom.span, "knowledge has only triple/3",
                     fmt::format("write {}::triple(S, P, O)", context_.text(atom.other.span)));
    return named_as(atom, Origin::kKnowledge, other);
  }
  const Context::Symbol* symbol = is_iri ? nullptr : context_.find({{other}});
  if (!is_iri && (symbol == nullptr || is_shown_atom(*symbol)))
    return named_as(atom, Origin::kContext, other);

  Predicate predicate = named_as(atom, Origin::kOwn, other);
  const std::optional<Source> source = source_of_window(context_, atom.other);
  if (!source) return predicate;
  if (is_triple(atom)) {
    const Stream& stream = context_.program.streams[source->stream];
    predicate.origin = Origin::kEventTriples;
    predicate.source = source;
    if (!stream.has_graphs()) predicate.mapping = default_mapping(context_, stream.schema);
  } else if (!fit_to_events(predicate, *source)) {
    report_arity(predicate, *source);
  }
  return predicate;
}

bool Predicates::fit_to_events(Predicate& predicate, Source source) const {
  auto [attributes, start] = attributes_of(context_.program.streams[source.stream]);
  if (start && predicate.arity > attributes.size()) attributes.push_back(*start);
  if (attributes.size() != predicate.arity) return false;
  predicate.origin = Origin::kEvents;
  predicate.source = source;
  predicate.attributes = std::move(attributes);
  return true;
}

void Predicates::report_arity(const Predicate& predicate, Source source) {
  const Stream& stream = context_.program.streams[source.stream];
  std::vector<std::string> names;
  for (const std::size_t attribute : attributes_of(stream).first)
    names.push_back(stream.schema.attributes[attribute].name);
  context_.error(predicate.span,
                 fmt::format("an event of '{}' is an atom of {}",
                             predicate.other.empty() ? predicate.name : predicate.other,
                             model::counted(names.size(), "argument")),
                 names.empty() ? "it has no attribute but its time"
                               : fmt::format("they are {}; _ stands for any value", fmt::join(names, ", ")));
  context_.excuse(predicate.name);
}

void Predicates::warn_of_those_never_concluded() {
  std::vector<std::string> known;
  known.reserve(heads_.size() + context_.program.streams.size());
  for (const auto& [name, arity] : heads_) known.push_back(fmt::format("{}/{}", name, arity));
  for (const Stream& stream : context_.program.streams)
    known.push_back(fmt::format("{}/{}", stream.schema.name, attributes_of(stream).first.size()));
  for (const Predicate& predicate : block_.predicates) {
    if (predicate.origin != Origin::kOwn || !predicate.other.empty() ||
        heads_.contains({predicate.name, predicate.arity}) || context_.is_excused(predicate.name))
      continue;
    context_.warning(
        predicate.span,
        fmt::format("no rule concludes {}, and no stream so far brings it", predicate.signature()),
        suggestion(predicate.signature(), known, "it never holds; a stream is declared before the block"));
  }
}

}  // namespace semcep::patterns::binder
