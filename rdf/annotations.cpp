#include "rdf/annotations.h"

#include <utility>

#include "model/vocabulary.h"

namespace semcep::rdf {

using model::TermType;
using model::TermView;

void Annotations::follow(const Quad& quad, bool opens_list) {
  keep(quad.object);
  if (opens_list) {
    lists_.push_back({text_, text_});
  } else if (!lists_.empty() && quad.subject == TermView{TermType::kBlank, lists_.back().cell} &&
             quad.predicate.text == model::iri::kRest) {
    lists_.back().cell = text_;
    if (quad.object.type == TermType::kBlank) return;
    keep({TermType::kBlank, lists_.back().head});
    lists_.pop_back();
  }
}

void Annotations::end_brackets(std::string_view label) {
  if (open_.empty() || open_.back().label != label) return keep({TermType::kBlank, label});
  open_.pop_back();
  type_.reset();
}

std::optional<TermView> Annotations::last_object() const {
  if (!type_) return std::nullopt;
  if (type_ != TermType::kLiteral) return TermView{*type_, text_};
  return TermView{*type_, text_, datatype_, language_};
}

void Annotations::open(std::string_view label, std::string quoted_text) {
  open_.push_back({std::string(label), std::move(quoted_text)});
}

TermView Annotations::resolved(const TermView& subject) const {
  if (open_.empty() || subject != TermView{TermType::kBlank, open_.back().label}) return subject;
  return {TermType::kTriple, open_.back().quoted_text};
}

void Annotations::keep(const TermView& object) {
  type_ = object.type;
  text_ = object.text;
  if (object.type != TermType::kLiteral) return;
  datatype_ = object.datatype;
  language_ = object.language;
}

}  // namespace semcep::rdf
