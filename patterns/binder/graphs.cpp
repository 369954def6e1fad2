#include "patterns/binder/graphs.h"

#include <algorithm>

#include <fmt/core.h>

namespace semcep::patterns::binder {
namespace {

using model::AttributeType;
using sparql::Node;
using Role = sparql::Variable::Role;

constexpr std::string_view kGeneratedAtTime = "http://www.w3.org/ns/prov#generatedAtTime";

// As a constant, or as the test that the parser has made of it.
bool has_quoted_triple(const sparql::Pattern& pattern) {
  const auto is_quoting = [](const sparql::TriplePattern& triple) {
    return triple.subject.constant.kind() == model::Kind::kTriple ||
           triple.object.constant.kind() == model::Kind::kTriple;
  };
  return std::ranges::any_of(pattern.triples, is_quoting) ||
         std::ranges::count(pattern.expressions, sparql::Function::kIsTriple, &sparql::Expression::function) >
             0 ||
         std::ranges::any_of(pattern.children, has_quoted_triple);
}

// Renumbers the slots of a mapping's block as GraphMapping has them.
class MappingBinder {
 public:
  MappingBinder(Context& context, std::string alias, const model::Schema& schema,
                const sparql::Variables& variables)
      : context_(context), alias_(std::move(alias)), schema_(schema), variables_(variables) {}

  GraphMapping bind(const sparql::Block& block) && {
    if (has_quoted_triple(block.body)) {
      context_.error(block.body.span, "a mapping cannot hold a quoted triple",
                     "give the statement a node of its own, as in [ rdf:subject ... ; rdf:object ... ]");
    } else if (!block.filters.empty() || block.body.op != sparql::Pattern::Op::kBgp) {
      context_.error(block.filters.empty() ? block.body.span : block.filters.front().span,
                     "a mapping holds only triples",
                     "compute a value in an attribute; a triple with an unbound attribute is left out");
    } else if (block.body.triples.empty()) {
      context_.error(block.span, "this mapping has no triples",
                     fmt::format("describe the event, as in {{ ?{} a :Reading }}", alias_));
    }
    GraphMapping mapping;
    for (sparql::TriplePattern triple : block.body.triples) {
      if (is_path(triple)) {
        context_.error(triple.predicate.span, "a mapping cannot hold a path",
                       "write each triple, with [ ... ] for a node in between");
        continue;
      }
      for (Node* node : {&triple.subject, &triple.predicate, &triple.object}) renumber(*node);
      check_resource(triple.subject, "subject");
      check_resource(triple.predicate, "property");
      if (triple.predicate.slot == event_node())
        context_.error(triple.predicate.span, "the event's node cannot be a property",
                       "write an IRI, or an attribute that is one");
      mapping.triples.push_back(std::move(triple));
    }
    mapping.width = event_node() + 1 + blanks_.size();
    return mapping;
  }

 private:
  [[nodiscard]] Slot event_node() const { return static_cast<Slot>(schema_.attributes.size()); }

  // The parser has spelled out `^` by swapping the ends, and `/` by nodes that are not written.
  [[nodiscard]] bool is_path(const sparql::TriplePattern& triple) const {
    const auto is_unwritten = [this](const Node& node) {
      return node.is_variable() && variables_[node.slot].role == Role::kHidden &&
             context_.program.files.text(node.span).find_first_of("[(_") != 0;
    };
    return triple.path || triple.subject.span.begin > triple.object.span.begin ||
           is_unwritten(triple.subject) || is_unwritten(triple.object);
  }

  void renumber(Node& node) {
    if (!node.is_variable()) return;
    const sparql::Variable& variable = variables_[node.slot];
    if (variable.role == Role::kHidden) {
      node.slot = blanks_.emplace(node.slot, event_node() + 1 + blanks_.size()).first->second;
    } else if (variable.role == Role::kParameter) {
      node.slot = attribute(variable.name, node.span);
    } else if (variable.name == alias_) {
      node.slot = event_node();
    } else {
      refuse_variable(variable.name, node.span);
      node.slot = sparql::kNoSlot;
    }
  }

  void refuse_variable(const std::string& name, model::Span span) {
    if (context_.text(span).starts_with('$')) return context_.report_undeclared({.span = span});
    context_.error(
        span, fmt::format("a mapping has no variable but ?{}, the event's node", alias_),
        fmt::format("an attribute is written {0}.{1}, and another node [ ... ] or _:{1}", alias_, name));
  }

  Slot attribute(const std::string& written, model::Span span) {
    if (!written.starts_with(alias_ + ".")) {
      context_.error(span, fmt::format("in this mapping, the event is called '{}'", alias_),
                     fmt::format("write {}{}", alias_, written.substr(written.find('.'))));
      return sparql::kNoSlot;
    }
    const std::string name = written.substr(alias_.size() + 1);
    if (const auto found = find_attribute(schema_, name)) return static_cast<Slot>(*found);
    context_.error(span, fmt::format("'{}' has no attribute '{}'", schema_.name, name),
                   attribute_hint(schema_, name));
    return sparql::kNoSlot;
  }

  void check_resource(const Node& node, std::string_view role) {
    const bool is_literal = node.slot < event_node()
                                ? schema_.attributes[node.slot].type != AttributeType::kIri
                                : node.constant.is_bound() && node.constant.kind() != model::Kind::kIri;
    if (!is_literal) return;
    context_.error(
        node.span,
        fmt::format("{} is a literal, which cannot be the {} of a triple", context_.text(node.span), role),
        "declare the attribute as an IRI, or compute one: node IRI = <http://example.org/{id}>");
  }

  Context& context_;
  std::string alias_;
  const model::Schema& schema_;
  const sparql::Variables& variables_;
  std::map<Slot, Slot> blanks_;
};

std::vector<std::size_t> graph_streams(const Program& program) {
  std::vector<std::size_t> found;
  for (std::size_t stream = 0; stream < program.streams.size(); ++stream) {
    const Stream& each = program.streams[stream];
    if ((each.mapping || each.rdf) && !each.producer) found.push_back(stream);
  }
  return found;
}

// The attributes that all have, each of any type where theirs differ.
model::Schema shared_schema(const std::vector<model::Schema>& schemas) {
  model::Schema shared;
  for (const model::Schema& schema : schemas) shared.name += (shared.name.empty() ? "" : "|") + schema.name;
  for (const std::string& name : attribute_names(schemas.front())) {
    if (!std::ranges::all_of(schemas,
                             [&](const auto& schema) { return find_attribute(schema, name).has_value(); }))
      continue;
    const auto type_in = [&](const model::Schema& schema) {
      return schema.attributes[*find_attribute(schema, name)].type;
    };
    const auto is_time_of = [&](const model::Schema& schema) {
      return find_attribute(schema, name) == schema.time_attribute;
    };
    if (std::ranges::all_of(schemas, is_time_of)) shared.time_attribute = shared.attributes.size();
    const AttributeType type = type_in(schemas.front());
    const bool agree =
        std::ranges::all_of(schemas, [&](const auto& schema) { return type_in(schema) == type; });
    shared.attributes.push_back({name, agree ? type : AttributeType::kAny});
  }
  return shared;
}

}  // namespace

void read_as_rdf(Stream& stream, GraphInput input) {
  if (input.time_property.empty()) input.time_property = kGeneratedAtTime;
  stream.rdf = std::move(input);
  std::vector<model::Attribute>& attributes = stream.schema.attributes;
  attributes.insert(attributes.end(), GraphInput::kHiddenGraphColumns, {.type = AttributeType::kString});
}

void bind_rdf_input(Context& context, const syntax::Stream& written, Stream& stream) {
  const auto text_of = [&](const std::optional<syntax::Entity>& iri) {
    return std::string(iri ? context.terms.text(iri->term) : "");
  };
  read_as_rdf(stream, {text_of(written.iri), text_of(written.time_property)});
}

GraphMapping bind_mapping(Context& context, const syntax::Stream& written, const model::Schema& schema,
                          const sparql::Variables& variables) {
  return MappingBinder(context, written.alias->value, schema, variables).bind(written.mapping);
}

std::vector<model::Schema> graph_schemas(const Program& program) {
  std::vector<model::Schema> schemas;
  for (const std::size_t stream : graph_streams(program)) schemas.push_back(program.streams[stream].schema);
  return schemas;
}

std::optional<std::size_t> stream_of_definitions(Context& context, model::Span user) {
  Context::Definitions& definitions = context.definitions;
  if (definitions.stream) return definitions.stream;
  const std::vector<std::size_t> declared = graph_streams(context.program);
  if (declared.empty()) {
    if (context.has_excused()) return std::nullopt;
    context.error(
        user, "a class selects events by their graphs, but no stream so far has graphs",
        "first declare STREAM name RDF, or map the attributes: STREAM name (...) AS e { ?e a :Reading }");
    return std::nullopt;
  }
  if (definitions.schemas.empty()) definitions.schemas = graph_schemas(context.program);
  if (definitions.schemas.size() == 1) return definitions.stream = declared.front();
  context.program.streams.push_back({.schema = shared_schema(definitions.schemas), .span = user});
  // Until list_members, this one stands for all.
  context.program.streams.back().members.push_back({declared.front()});
  return definitions.stream = context.program.streams.size() - 1;
}

void list_members(Context& context) {
  if (!context.definitions.stream || context.definitions.schemas.size() < 2) return;
  std::vector<Stream>& streams = context.program.streams;
  Stream& whole = streams[*context.definitions.stream];
  whole.members.clear();
  for (const std::size_t stream : graph_streams(context.program)) {
    Stream::Member& member = whole.members.emplace_back(Stream::Member{stream});
    for (const model::Attribute& attribute : whole.schema.attributes)
      member.attributes.push_back(find_attribute(streams[stream].schema, attribute.name).value());
  }
}

sparql::TriplePattern role_triple(Slot slot, std::string_view role, model::Span span,
                                  model::TermTable& terms) {
  return {.subject = {.slot = slot, .span = span},
          .predicate = {.constant = terms.iri(kRole), .span = span},
          .object = {.constant = terms.iri(role), .span = span},
          .span = span};
}

}  // namespace semcep::patterns::binder
