#include "rdf/quad_printer.h"

namespace semcep::rdf {

void QuadPrinter::append(std::string& out, const Quad& quad) {
  if (abbreviates_) return append_abbreviated(out, quad);
  model::append_ntriples(out, quad.subject);
  model::append_ntriples(out += ' ', quad.predicate);
  model::append_ntriples(out += ' ', quad.object);
  if (quad.graph) model::append_ntriples(out += ' ', *quad.graph);
  out += " .\n";
}

void QuadPrinter::append_abbreviated(std::string& out, const Quad& quad) {
  next_.graph.clear();
  if (quad.graph) model::append_ntriples(next_.graph, *quad.graph);
  model::append_ntriples(next_.subject.erase(), quad.subject);
  model::append_ntriples(next_.predicate.erase(), quad.predicate);

  if (next_.graph != open_.graph) {
    finish(out);
    if (quad.graph) out.append(next_.graph).append(" {\n");
  }
  if (next_.subject != open_.subject) {
    out.append(open_.subject.empty() ? "" : " .\n").append(next_.subject).append(" ").append(next_.predicate);
  } else if (next_.predicate != open_.predicate) {
    out.append(" ;\n  ").append(next_.predicate);
  } else {
    out += ',';
  }
  model::append_ntriples(out += ' ', quad.object);
  std::swap(open_, next_);
}

void QuadPrinter::finish(std::string& out) {
  if (!open_.subject.empty()) out += " .\n";
  if (!open_.graph.empty()) out += "}\n";
  open_ = {};
}

}  // namespace semcep::rdf
