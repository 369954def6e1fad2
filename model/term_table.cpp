#include "model/term_table.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/diagnostic.h"
#include "model/lexical.h"
#include "model/quoted_triple.h"
#include "model/text.h"
#include "model/vocabulary.h"

namespace semcep::model {

TermTable::TermTable() { rebuild_index(); }

Value TermTable::literal(std::string_view text, std::string_view datatype) {
  if (datatype.empty() || datatype == xsd::kString) return string(text);
  const Value value = literal_value(text, datatype);
  if (inline_datatype(value.kind()) == datatype && canonical_text(value) == text) return value;
  return intern(Kind::kLiteral, text, datatype, value);
}

Value TermTable::tagged(std::string_view text, std::string_view language) {
  return intern(Kind::kLiteral, text, "@" + lowered(language), {});
}

Value TermTable::triple(Value subject, Value predicate, Value object) {
  if (!subject.is_bound() || subject.is_literal() || predicate.kind() != Kind::kIri || !object.is_bound())
    return {};
  Quoted quoted{{subject, predicate, object}};
  for (const Value part : {subject, object}) {
    if (part.kind() != Kind::kTriple) continue;
    const std::lock_guard lock(mutex_);
    quoted.triples += quoted_.at(part.id()).triples;
  }
  if (quoted.triples > kMaxQuotedTriples) return {};
  std::string scratch;  // only the object can be inline
  const std::string text =
      quoted_text(view(subject, scratch), view(predicate, scratch), view(object, scratch));
  const Value value = intern(Kind::kTriple, text, {}, {});
  const std::lock_guard lock(mutex_);
  quoted_.try_emplace(value.id(), quoted);
  return value;
}

std::array<Value, 3> TermTable::parts(Value triple) const {
  const std::lock_guard lock(mutex_);
  return quoted_.at(triple.id()).parts;
}

Value TermTable::intern(const TermView& term) {
  if (term.type == TermType::kIri) return iri(term.text);
  if (term.type == TermType::kBlank) return blank(term.text);
  if (term.type == TermType::kTriple) {
    const QuotedParts spelled(term.text);
    const Value subject = intern(spelled[0]);
    const Value predicate = intern(spelled[1]);
    const Value value = triple(subject, predicate, intern(spelled[2]));
    if (!value.is_bound())
      throw DataError(fmt::format("a term consists of more than {} quoted triples", kMaxQuotedTriples));
    return value;
  }
  return term.language.empty() ? literal(term.text, term.datatype) : tagged(term.text, term.language);
}

Value TermTable::intern(Kind kind, std::string_view text, std::string_view qualifier, Value denoted) {
  const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(text));
  const std::lock_guard lock(mutex_);
  std::size_t at = hash & (index_.size() - 1);
  for (; index_[at].id != Bucket::kEmpty; at = (at + 1) & (index_.size() - 1)) {
    if (index_[at].hash != hash) continue;
    const Entry& known = entry(index_[at].id);
    if (known.kind == kind && known.text == text &&
        (kind != Kind::kLiteral || *known.qualifier == qualifier)) {
      return Value::interned(kind, index_[at].id);
    }
  }
  const TermId id = allocate();
  entry_to_change(id) = {
      .text = std::string(text),
      .qualifier = kind == Kind::kLiteral ? &*qualifiers_.emplace(qualifier).first : nullptr,
      .denoted = denoted,
      .kind = kind,
      .hash = hash};
  text_bytes_ += text.size();
  index_[at] = {hash, id};
  if (2 * (next_id_ - free_ids_.size()) > index_.size()) rebuild_index();
  return Value::interned(kind, id);
}

TermTable::Entry& TermTable::entry_to_change(TermId id) {
  const auto [segment, offset] = place_of(id);
  return segments_[segment][offset];
}

TermId TermTable::allocate() {
  if (!free_ids_.empty()) {
    const TermId id = free_ids_.back();
    free_ids_.pop_back();
    return id;
  }
  const auto [segment, offset] = place_of(next_id_);
  if (offset == 0) {
    segments_[segment].reserve(std::size_t{1} << (segment + kFirstSegmentBits));
    starts_[segment] = segments_[segment].data();
  }
  segments_[segment].emplace_back();
  return next_id_++;
}

void TermTable::rebuild_index() {
  index_.assign(std::bit_ceil(std::max<std::size_t>(256, 3 * (next_id_ - free_ids_.size()))), {});
  for (TermId id = 0; id < next_id_; ++id) {
    if (entry(id).kind == Kind::kUnbound) continue;
    std::size_t at = entry(id).hash & (index_.size() - 1);
    while (index_[at].id != Bucket::kEmpty) at = (at + 1) & (index_.size() - 1);
    index_[at] = {entry(id).hash, id};
  }
}

TermView TermTable::view(Value value, std::string& scratch) const {
  switch (value.kind()) {
    case Kind::kIri: return {TermType::kIri, text(value)};
    case Kind::kBlank: return {TermType::kBlank, text(value)};
    case Kind::kTriple: return {TermType::kTriple, text(value)};
    case Kind::kString: return {TermType::kLiteral, text(value)};
    case Kind::kLiteral: {
      const std::string_view tag = language(value);
      return {TermType::kLiteral, text(value), tag.empty() ? datatype(value) : "", tag};
    }
    default:
      scratch = canonical_text(value);
      return {TermType::kLiteral, scratch, inline_datatype(value.kind())};
  }
}

std::string TermTable::lexical_form(Value value) const {
  return value.is_interned() ? std::string(text(value)) : canonical_text(value);
}

std::string TermTable::to_ntriples(Value value) const {
  std::string scratch;
  std::string result;
  append_ntriples(result, view(value, scratch));
  return result;
}

std::string_view TermTable::datatype(Value value) const {
  if (value.kind() == Kind::kString) return xsd::kString;
  if (value.kind() != Kind::kLiteral) return inline_datatype(value.kind());
  const std::string_view qualifier = *entry(value.id()).qualifier;
  return qualifier.starts_with('@') ? iri::kLangString : qualifier;
}

std::string_view TermTable::language(Value value) const {
  if (value.kind() != Kind::kLiteral) return {};
  const std::string_view qualifier = *entry(value.id()).qualifier;
  return qualifier.starts_with('@') ? qualifier.substr(1) : std::string_view();
}

void TermTable::pin_all() {
  const std::lock_guard lock(mutex_);
  for (TermId id = 0; id < next_id_; ++id) entry_to_change(id).pinned = true;
}

void TermTable::keep_parts(TermId triple, LiveTerms& kept) const {
  for (const Value part : quoted_.at(triple).parts) {
    if (part.kind() == Kind::kTriple && !kept.has(part.id())) keep_parts(part.id(), kept);
    kept.keep(part);
  }
}

void TermTable::reclaim(const LiveTerms& live) {
  const std::lock_guard lock(mutex_);
  LiveTerms within;  // the parts of a pinned triple are pinned already
  for (const auto& [id, quoted] : quoted_) {
    if (live.has(id)) keep_parts(id, within);
  }
  // Downwards, so that low ids are reused first and tables indexed by id stay small.
  free_ids_.clear();
  for (TermId id = next_id_; id-- > 0;) {
    Entry& term = entry_to_change(id);
    if (term.kind != Kind::kUnbound && (term.pinned || live.has(id) || within.has(id))) continue;
    if (term.kind == Kind::kTriple) quoted_.erase(id);
    text_bytes_ -= term.text.size();
    std::string().swap(term.text);
    term.kind = Kind::kUnbound;
    free_ids_.push_back(id);
  }
  rebuild_index();
  ++epoch_;
}

std::size_t TermTable::size() const {
  const std::lock_guard lock(mutex_);
  return next_id_ - free_ids_.size();
}

std::size_t TermTable::memory() const {
  const std::lock_guard lock(mutex_);
  return (next_id_ - free_ids_.size()) * sizeof(Entry) + text_bytes_ + index_.size() * sizeof(Bucket) +
         quoted_.size() * sizeof(Quoted);
}

}  // namespace semcep::model
