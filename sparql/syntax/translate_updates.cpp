// SPARQL 1.1 Update, section 3.
#include "model/text.h"
#include "sparql/syntax/translator.h"
#include "sparql/update.h"

namespace semcep::sparql::syntax {
namespace {

void refuse_variables(const Tree& tree) {
  if (tree.kind == Kind::kVariable) {
    fail(tree.span, "INSERT DATA and DELETE DATA cannot hold a variable",
         "write a template, and then WHERE { pattern }");
  }
  for (const Tree& child : tree.children) refuse_variables(child);
}

void refuse_blank_nodes(const Tree& tree) {
  if (tree.kind == Kind::kBlankLabel || tree.kind == Kind::kBlankNode ||
      (tree.kind == Kind::kCollection && !tree.children.empty())) {
    fail(tree.span, "a blank node cannot be deleted by its label",
         "find it with a variable: DELETE WHERE { ?node ... }");
  }
  for (const Tree& child : tree.children) refuse_blank_nodes(child);
}

Update::Op op_of(std::string_view keyword) {
  const std::string word = model::lowered(keyword);
  if (word == "load") return Update::Op::kLoad;
  if (word == "create") return Update::Op::kCreate;
  if (word == "add") return Update::Op::kAdd;
  if (word == "copy") return Update::Op::kCopy;
  return word == "move" ? Update::Op::kMove : Update::Op::kClear;
}

}  // namespace

Update Translator::update(const Tree& operation) {
  if (operation.kind == Kind::kModify) return modification(operation);
  Update update{.op = op_of(operation.children.front().text),
                .silent = operation.find(Kind::kSilent) != nullptr};
  const auto graphs = std::span(operation.children).subspan(update.silent ? 2 : 1);
  update.source = graph_choice(graphs.front());
  if (update.op != Update::Op::kLoad || graphs.size() > 1) update.target = graph_choice(graphs.back());
  return update;
}

GraphChoice Translator::graph_choice(const Tree& tree) {
  if (tree.kind != Kind::kName) return {GraphChoice::Kind::kOne, constant(tree)};
  if (model::equal_ignoring_case(tree.text, "default")) return {};
  return {model::equal_ignoring_case(tree.text, "named") ? GraphChoice::Kind::kNamed
                                                         : GraphChoice::Kind::kAll};
}

Update Translator::modification(const Tree& operation) {
  Update update;
  if (const Tree* with = operation.find(Kind::kWith)) update.with = constant(with->children.front());
  for (const Tree& clause : operation.children) {
    if (clause.kind != Kind::kDelete && clause.kind != Kind::kInsert) continue;
    if (operation.find(Kind::kData) != nullptr) refuse_variables(clause);
    if (clause.kind == Kind::kDelete) refuse_blank_nodes(clause);
    (clause.kind == Kind::kDelete ? update.deletions : update.insertions) =
        quad_template(clause, update.with);
  }
  const bool is_data = operation.find(Kind::kData) != nullptr;
  if (is_data && !template_triples_.empty()) {
    fail(context_.variables[template_triples_.front().slot].span,
         "a quoted triple has a literal as its subject, or is nested too deeply");
  }
  std::vector<TriplePattern*> inserted;
  inserted.reserve(update.insertions.size());
  for (QuadPattern& quad : update.insertions) inserted.push_back(&quad.triple);
  compute_quoted_blanks(inserted);
  if (is_data) {
    project_template_triples(update.where.select);
    return update;
  }
  // The quads of DELETE WHERE are its pattern too, and have a group's shape.
  Tree form = operation;
  if (form.children.size() == 1) form.children.front().kind = Kind::kGroup;
  update.where = query(form);
  return update;
}

std::vector<QuadPattern> Translator::quad_template(const Tree& clause, model::Value with) {
  std::vector<QuadPattern> quads;
  for (const Tree& element : clause.children) {
    std::optional<Node> graph;
    if (with.is_bound()) graph = Node{.constant = with};
    Triples triples{.is_template = true};
    if (element.kind == Kind::kTriples) {
      add_triples(element, triples);
    } else {
      graph = term(element.children.front());
      for (const Tree& inner : element.children.back().children) add_triples(inner, triples);
    }
    for (TriplePattern& triple : triples.list) quads.push_back({std::move(triple), graph});
  }
  return quads;
}

}  // namespace semcep::sparql::syntax
