#include "kb/store/translator.h"

#include <fmt/core.h>

#include "model/lexical.h"
#include "model/quoted_triple.h"

namespace semcep::kb {

Id Translator::id_of(model::Value value) {
  const auto [known, is_new] = ids_.try_emplace(value);
  if (is_new) known->second = look_up(value);
  return known->second;
}

Id Translator::look_up(model::Value value) {
  if (!value.is_bound()) return kNoId;
  model::TermView term = terms_.view(value, scratch_);
  if (term.type == model::TermType::kBlank) return id_of_blank(term.text);
  if (term.type == model::TermType::kTriple) {
    const auto stored_label = [this](std::string_view label) { return std::to_string(id_of_blank(label)); };
    term = model::relabelled(term, stored_label, scratch_);
  }
  encode_term(term, kNoId, encoded_);
  return dictionary_.find(encoded_);
}

Id Translator::id_of_blank(std::string_view label) const {
  if (!label.starts_with(blank_prefix_)) return kNoId;
  return static_cast<Id>(model::parse_integer(label.substr(blank_prefix_.size())).value_or(kNoId));
}

model::Value Translator::value_of(Id id) {
  const model::TermView term = dictionary_.term(id);
  bytes_ += term.text.size();
  if (term.type == model::TermType::kBlank) return terms_.blank(fmt::format("{}{}", blank_prefix_, id));
  if (term.type != model::TermType::kTriple) return terms_.intern(term);
  const auto own_label = [this](std::string_view part) { return std::string(blank_prefix_).append(part); };
  return terms_.intern(model::relabelled(term, own_label, scratch_));
}

}  // namespace semcep::kb
