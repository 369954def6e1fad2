#include "kb/store/dictionary.h"

#include <algorithm>
#include <cstring>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "kb/store/sorter.h"
#include "model/diagnostic.h"
#include "model/text.h"
#include "model/vocabulary.h"

namespace semcep::kb {
namespace {

using model::TermType;

// An encoding's first byte. The last three go on with the qualifier, a NUL, and the text.
constexpr char kIri = '<';
constexpr char kBlank = '_';
constexpr char kQuoted = 'q';
constexpr char kString = '"';
constexpr char kLanguage = '@';
constexpr char kXsdType = 'x';
constexpr char kOtherType = '^';

constexpr std::size_t kFewestBuckets = 1024;
constexpr std::size_t kLongestTerm = std::size_t{1} << 30;  // with it, places still fit in 32 bits

void append_qualifier(std::string& out, char tag, std::string_view qualifier) {
  out += tag;
  out += qualifier;
  out += '\0';
}

}  // namespace

void encode_term(const model::TermView& term, Id scope, std::string& out) {
  out.clear();
  if (term.type == TermType::kIri) {
    out += kIri;
  } else if (term.type == TermType::kBlank) {
    out += kBlank;
    out += Key<1>({scope});
  } else if (term.type == TermType::kTriple) {
    out += kQuoted;
  } else if (!term.language.empty()) {
    append_qualifier(out, kLanguage, model::lowered(term.language));
  } else if (term.datatype.empty() || term.datatype == model::xsd::kString) {
    out += kString;
  } else if (term.datatype.starts_with(model::xsd::kPrefix)) {
    append_qualifier(out, kXsdType, term.datatype.substr(model::xsd::kPrefix.size()));
  } else {
    append_qualifier(out, kOtherType, term.datatype);
  }
  out += term.text;
}

std::uint32_t hash_of_term(std::string_view encoded) { return XXH3_64bits(encoded.data(), encoded.size()); }

Id Dictionary::find(std::string_view encoded) {
  Id found = kNoId;
  ids_.scan({{hash_of_term(encoded), static_cast<Id>(encoded.size())}, 2}, [&](const Triple& candidate) {
    if (encoding(candidate[2]) == encoded) found = candidate[2];
  });
  return found;
}

std::string_view Dictionary::encoding(Id id) {
  if (!terms_.find(Key<1>({id}))) terms_.fail_as_damaged("a term is missing");
  return terms_.value();
}

model::TermView Dictionary::term(Id id) {
  const std::string_view encoded = encoding(id);
  const std::string_view rest = encoded.substr(1);
  const auto qualifier = [&] { return rest.substr(0, rest.find('\0')); };
  const auto text = [&] { return rest.substr(rest.find('\0') + 1); };
  switch (encoded.front()) {
    case kIri: return {TermType::kIri, rest};
    case kBlank: return {TermType::kBlank, rest.substr(sizeof(Id))};
    case kQuoted: return {TermType::kTriple, rest};
    case kString: return {TermType::kLiteral, rest};
    case kLanguage: return {TermType::kLiteral, text(), {}, qualifier()};
    case kXsdType:
      return {TermType::kLiteral, text(), datatype_.assign(model::xsd::kPrefix).append(qualifier())};
    case kOtherType: return {TermType::kLiteral, text(), qualifier()};
    default: terms_.fail_as_damaged("a term is malformed");
  }
}

Id Dictionary::end() { return terms_.last() ? Key<1>::ids_of(terms_.key())[0] + 1 : kFirstTerm; }

DictionaryWriter::DictionaryWriter(const Transaction& transaction, std::size_t memory)
    : transaction_(transaction),
      memory_(std::min(memory, kLongestTerm)),
      terms_(transaction, TableName::kTerms),
      stored_(std::in_place, transaction),
      next_id_(stored_->end()),
      scope_(next_id_),
      buckets_(kFewestBuckets) {
  if (next_id_ == kFirstTerm) stored_.reset();
}

void DictionaryWriter::stage(const model::TermView& term) {
  if (staged_count_ == staged_.size()) staged_.emplace_back();
  Staged& staged = staged_[staged_count_++];
  encode_term(term, scope_, staged.encoded);
  staged.hash = hash_of_term(staged.encoded);
  __builtin_prefetch(&buckets_[staged.hash & (buckets_.size() - 1)]);
}

std::span<const Id> DictionaryWriter::intern_staged() {
  const std::span<const Staged> staged(staged_.data(), std::exchange(staged_count_, 0));
  for (const Staged& term : staged) {
    const Bucket bucket = buckets_[term.hash & (buckets_.size() - 1)];
    if (bucket.hash != term.hash || bucket.place == 0) continue;
    __builtin_prefetch(texts_.data() + bucket.place - sizeof(Header));
    __builtin_prefetch(texts_.data() + bucket.place + term.encoded.size());
  }
  ids_.clear();
  for (const Staged& term : staged) ids_.push_back(intern(term));
  return ids_;
}

Id DictionaryWriter::intern(const Staged& term) {
  const auto& [encoded, hash] = term;
  const std::size_t mask = buckets_.size() - 1;
  std::size_t at = hash & mask;
  for (; buckets_[at].place != 0; at = (at + 1) & mask) {
    if (buckets_[at].hash != hash) continue;
    const Header header = header_of(buckets_[at]);
    if (std::string_view(texts_.data() + buckets_[at].place, header.size) == encoded) return header.id;
  }
  Id id = stored_ ? stored_->find(encoded) : kNoId;
  if (id == kNoId) id = add(term);
  remember(buckets_[at], term, id);
  return id;
}

DictionaryWriter::Header DictionaryWriter::header_of(Bucket bucket) const {
  Header header{};
  std::memcpy(&header, texts_.data() + bucket.place - sizeof header, sizeof header);
  return header;
}

Id DictionaryWriter::add(const Staged& term) {
  const auto& [encoded, hash] = term;
  if (encoded.size() > kLongestTerm) throw model::DataError("a store cannot hold a term of more than 1 GiB");
  if (next_id_ == kMaxId) {
    throw model::DataError("a store cannot hold more than " + model::counted(kMaxId - kFirstTerm, "term"));
  }
  if (encoded.front() == kQuoted && !std::exchange(has_added_quoted_, true))
    transaction_.raise_format(kFormatWithQuotedTriples);
  terms_.append(Key<1>({next_id_}), encoded);
  unindexed_.push_back({kUnionGraph, {hash, static_cast<Id>(encoded.size()), next_id_}});
  return next_id_++;
}

void DictionaryWriter::remember(Bucket& bucket, const Staged& term, Id id) {
  const auto& [encoded, hash] = term;
  const Header header{id, static_cast<std::uint32_t>(encoded.size())};
  texts_.append(reinterpret_cast<const char*>(&header), sizeof header);
  bucket = {hash, static_cast<std::uint32_t>(texts_.size())};
  texts_ += encoded;
  constexpr std::size_t kCostOfTerm = 3 * sizeof(Bucket) + 2 * sizeof(Record);
  if (texts_.size() + ++remembered_ * kCostOfTerm > memory_) {
    flush();
  } else if (2 * remembered_ > buckets_.size()) {
    grow();
  }
}

void DictionaryWriter::grow() {
  const std::vector<Bucket> old = std::exchange(buckets_, std::vector<Bucket>(2 * buckets_.size()));
  const std::size_t mask = buckets_.size() - 1;
  for (const Bucket& bucket : old) {
    if (bucket.place == 0) continue;
    std::size_t at = bucket.hash & mask;
    while (buckets_[at].place != 0) at = (at + 1) & mask;
    buckets_[at] = bucket;
  }
}

void DictionaryWriter::flush() {
  buckets_ = std::vector<Bucket>(kFewestBuckets);
  std::string().swap(texts_);
  remembered_ = 0;
  sort_records(unindexed_);
  IndexWriter index(transaction_, TableName::kIds);
  for (const Record& record : std::exchange(unindexed_, {})) index.add(record);
  index.finish();
  stored_.emplace(transaction_);
}

}  // namespace semcep::kb
