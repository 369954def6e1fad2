#include <fmt/core.h>

#include "model/text.h"
#include "model/vocabulary.h"
#include "sparql/syntax/translator.h"

namespace semcep::sparql::syntax {
namespace {

bool is_compound_path(const Tree& verb) { return !verb.children.empty() || verb.kind == Kind::kNegated; }

Path path_of(Path::Op op, Path part) {
  Path path{.op = op};
  path.parts.push_back(std::move(part));
  return path;
}

Path::Op repetition_of(std::string_view symbol) {
  if (symbol == "?") return Path::Op::kZeroOrOne;
  return symbol == "*" ? Path::Op::kZeroOrMore : Path::Op::kOneOrMore;
}

}  // namespace

void Translator::add_triples(const Tree& tree, Triples& triples) {
  const Node subject = graph_node(tree.children.front(), triples);
  add_contents(tree.children.front(), subject, triples);
  add_properties(subject, std::span(tree.children).subspan(1), triples);
}

void Translator::add_triple(TriplePattern triple, Triples& triples) {
  if (!triples.is_template && ++triples_ > kMaxTriples) {
    fail(triple.object.span,
         fmt::format("there are more than {} triple patterns here", model::with_thousands(kMaxTriples)),
         "where they differ only in their terms, list these in VALUES");
  }
  triples.list.push_back(std::move(triple));
}

Node Translator::fresh_node(model::Span span, const Triples& triples) {
  if (triples.is_template) {  // no written label starts with a hyphen
    return {.constant = context_.terms.blank(fmt::format("-{}", ++template_blanks_)), .span = span};
  }
  return {.slot = add_variable({.role = Variable::Role::kHidden, .span = span}), .span = span};
}

// The node itself; add_contents() adds the triples that stand inside it.
Node Translator::graph_node(const Tree& tree, Triples& triples) {
  if (tree.kind == Kind::kQuoted) return quoted_node(tree, triples);
  if (tree.kind == Kind::kCollection && tree.children.empty()) {
    return {.constant = context_.terms.iri(model::iri::kNil), .span = tree.span};
  }
  if (tree.kind == Kind::kCollection || tree.kind == Kind::kBlankNode) return fresh_node(tree.span, triples);
  if (tree.kind != Kind::kBlankLabel) return term(tree);
  if (triples.is_template) return {.constant = context_.terms.blank(tree.text), .span = tree.span};

  const auto [entry, is_new] = labels_.try_emplace(tree.text, Label{kNoSlot, triples.scope});
  Label& label = entry->second;
  if (is_new) label.slot = fresh_node(tree.span, triples).slot;
  if (label.scope != triples.scope) {
    fail(tree.span,
         fmt::format("the blank node _:{} is already used in another basic graph pattern",
                     model::printable(tree.text)),
         "use a variable to join them");
  }
  return {.slot = label.slot, .span = tree.span};
}

void Translator::add_contents(const Tree& tree, const Node& node, Triples& triples) {
  if (tree.kind == Kind::kBlankNode) add_properties(node, tree.children, triples);
  if (tree.kind != Kind::kCollection) return;
  const auto named = [&](std::string_view iri) {
    return Node{.constant = context_.terms.iri(iri), .span = tree.span};
  };
  Node cell = node;
  for (const Tree& member : tree.children) {
    const Node first = graph_node(member, triples);
    add_triple({cell, named(model::iri::kFirst), first, nullptr, member.span}, triples);
    add_contents(member, first, triples);
    const Node rest =
        &member == &tree.children.back() ? named(model::iri::kNil) : fresh_node(tree.span, triples);
    add_triple({cell, named(model::iri::kRest), rest, nullptr, member.span}, triples);
    cell = rest;
  }
}

void Translator::add_properties(const Node& subject, std::span<const Tree> properties, Triples& triples) {
  for (const Tree& property : properties) {
    const Tree& verb = property.children.front();
    if (triples.is_template && is_compound_path(verb)) {
      fail(verb.span, "a template cannot hold a path", "write one triple for each step");
    }
    if (verb.kind == Kind::kVariable) term(verb);  // slots are numbered in the order of the text
    for (const Tree& written : std::span(property.children).subspan(1)) {
      const bool is_annotated = written.kind == Kind::kAnnotated;
      const Tree& tree = is_annotated ? written.children.front() : written;
      const Node object = graph_node(tree, triples);
      const model::Span span{tree.span.file, subject.span.begin, tree.span.end};
      add_path({.subject = subject, .object = object, .span = span}, verb, triples);
      add_contents(tree, object, triples);
      if (!is_annotated) continue;
      if (is_compound_path(verb))
        fail(verb.span, "a path cannot be annotated", "write one triple for each step");
      add_properties(quote({subject, term(verb), object, nullptr, span}, triples),
                     std::span(written.children).subspan(1), triples);
    }
  }
}

// 18.2.2.4
void Translator::add_path(TriplePattern ends, const Tree& verb, Triples& triples) {
  if (verb.kind == Kind::kInverse) {
    std::swap(ends.subject, ends.object);
    add_path(std::move(ends), verb.children.front(), triples);
  } else if (verb.kind == Kind::kSequence) {
    const Node last = ends.object;
    for (const Tree& step : verb.children) {
      ends.object = &step == &verb.children.back() ? last : fresh_node(step.span, triples);
      add_path(ends, step, triples);
      ends.subject = ends.object;
    }
  } else if (is_compound_path(verb)) {
    Path whole = path(verb);
    const bool is_backwards = whole.op == Path::Op::kInverse;  // as `!^:p` is
    if (is_backwards) std::swap(ends.subject, ends.object);
    ends.predicate.span = verb.span;
    ends.path = std::make_shared<const Path>(std::move(is_backwards ? whole.parts.front() : whole));
    add_triple(std::move(ends), triples);
  } else {
    ends.predicate = term(verb);
    add_triple(std::move(ends), triples);
  }
}

Path Translator::path(const Tree& tree) {
  switch (tree.kind) {
    case Kind::kInverse: return path_of(Path::Op::kInverse, path(tree.children.front()));
    case Kind::kRepeated:
      return path_of(repetition_of(tree.children.back().text), path(tree.children.front()));
    case Kind::kNegated: return negated_path(tree);
    case Kind::kSequence:
    case Kind::kAlternative: {
      Path whole{.op = tree.kind == Kind::kSequence ? Path::Op::kSequence : Path::Op::kAlternative};
      for (const Tree& part : tree.children) whole.parts.push_back(path(part));
      return whole;
    }
    default: return {.iri = constant(tree)};
  }
}

// 18.2.2.3
Path Translator::negated_path(const Tree& tree) {
  Path forwards{.op = Path::Op::kNegated};
  Path backwards{.op = Path::Op::kNegated};
  for (const Tree& link : tree.children) {
    if (link.kind == Kind::kInverse) {
      backwards.parts.push_back(path(link.children.front()));
    } else {
      forwards.parts.push_back(path(link));
    }
  }
  if (backwards.parts.empty()) return forwards;
  Path inverse = path_of(Path::Op::kInverse, std::move(backwards));
  if (forwards.parts.empty()) return inverse;
  return {.op = Path::Op::kAlternative, .parts = {std::move(forwards), std::move(inverse)}};
}

}  // namespace semcep::sparql::syntax
