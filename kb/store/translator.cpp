#include "kb/store/translator.h"

#include <fmt/core.h>

#include "model/lexical.h"

namespace semcep::kb {

Id Translator::id_of(model::Value value) {
  const auto [known, is_new] = ids_.try_emplace(value);
  if (is_new) known->second = look_up(value);
  return known->second;
}

Id Translator::look_up(model::Value value) {
  if (!value.is_bound() || value.kind() == model::Kind::kTriple) return kNoId;
  const model::TermView term = terms_.view(value, scratch_);
  if (term.type == model::TermType::kBlank) {
    if (!term.text.starts_with(blank_prefix_)) return kNoId;
    return static_cast<Id>(model::parse_integer(term.text.substr(blank_prefix_.size())).value_or(kNoId));
  }
  encode_term(term, kNoId, encoded_);
  return dictionary_.find(encoded_);
}

model::Value Translator::value_of(Id id) {
  const model::TermView term = dictionary_.term(id);
  bytes_ += term.text.size();
  if (term.type == model::TermType::kBlank) return terms_.blank(fmt::format("{}{}", blank_prefix_, id));
  return terms_.intern(term);
}

}  // namespace semcep::kb
