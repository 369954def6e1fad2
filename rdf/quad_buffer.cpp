#include "rdf/quad_buffer.h"

namespace semcep::rdf {

void QuadBuffer::add(const Quad& quad) {
  add(quad.subject, false);
  add(quad.predicate, false);
  add(quad.object, !quad.graph);
  if (quad.graph) add(*quad.graph, true);
  ++size_;
}

void QuadBuffer::add(const model::TermView& term, bool is_last) {
  terms_.push_back({term.type, is_last, term.text.size(), term.datatype.size(), term.language.size()});
  texts_.append(term.text).append(term.datatype).append(term.language);
}

void QuadBuffer::clear() {
  terms_.clear();
  texts_.clear();
  size_ = 0;
}

void QuadBuffer::replay(const QuadSink& sink) const {
  const char* text = texts_.data();
  const auto take = [&](std::size_t size) { return std::string_view((text += size) - size, size); };
  auto term = terms_.begin();
  const auto next = [&] {
    const Term& sizes = *term++;
    return model::TermView{sizes.type, take(sizes.text), take(sizes.datatype), take(sizes.language)};
  };
  while (term != terms_.end()) {
    Quad quad{next(), next(), next()};
    if (!term[-1].is_last) quad.graph = next();
    sink(quad);
  }
}

}  // namespace semcep::rdf
