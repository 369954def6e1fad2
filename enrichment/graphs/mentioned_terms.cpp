#include "enrichment/graphs/mentioned_terms.h"

#include <algorithm>
#include <utility>

namespace semcep::enrichment {
namespace {

using model::Table;
using model::Value;

constexpr double kMostTriplesToRead = 1'000'000;
constexpr double kTriplesReadForOneQuestion = 8;
constexpr std::size_t kMostAbsentTerms = std::size_t{1} << 16;

const sparql::TriplePattern kAnyTriple{.subject = {0}, .predicate = {1}, .object = {2}};

}  // namespace

void MentionedTerms::add_constants(std::span<const Value> constants) {
  for (const Value constant : constants) constants_.insert(patterns::Filler(constant, terms_).fingerprint);
}

bool MentionedTerms::is_known(const patterns::Filler& filler) const {
  return in_knowledge_.contains(filler.fingerprint) || constants_.contains(filler.fingerprint);
}

void MentionedTerms::classify(std::span<patterns::Filler> fillers) {
  if (!has_all_) ask_about(fillers);
  // An endpoint may match a literal by its value, and so by another spelling.
  const bool is_remote = knowledge_.is_remote();
  for (patterns::Filler& filler : fillers)
    filler.is_mentioned = is_known(filler) || (is_remote && filler.value.is_literal());
}

void MentionedTerms::ask_about(std::span<patterns::Filler> fillers) {
  if (std::exchange(epoch_, terms_.epoch()) != terms_.epoch() || absent_.size() > kMostAbsentTerms)
    absent_.clear();
  const bool is_remote = knowledge_.is_remote();
  Terms open;
  for (patterns::Filler& filler : fillers) {
    if (is_known(filler)) continue;
    const Value term = filler.interned(terms_);
    const bool can_be_asked = term.kind() == model::Kind::kIri || (term.is_literal() && !is_remote);
    if (can_be_asked && !absent_.contains(term)) open.insert(term);
  }
  if (open.empty()) return;
  asked_ += open.size();
  if (!is_remote && reading_all_pays()) return read_all();
  // Subjects first: a term that very many triples point to mostly has a few of its own.
  for (std::size_t place = 0; place < 3; ++place) ask_in_place(place, open);
  absent_.insert(open.begin(), open.end());
}

void MentionedTerms::ask_in_place(std::size_t place, Terms& open) {
  Table keys(3);
  for (const Value term : open) {
    if (place != 1 || !term.is_literal()) keys.add_row()[place] = term;
  }
  if (keys.empty()) return;
  Table found;
  try {
    found = knowledge_.asserted().default_graph().join({&kAnyTriple, 1}, keys);
  } catch (const kb::TooManyRows&) {
    found = std::move(keys);
  }
  for (std::size_t row = 0; row < found.size(); ++row) {
    if (open.erase(found[row][place]) != 0)
      in_knowledge_.insert(patterns::Filler(found[row][place], terms_).fingerprint);
  }
}

bool MentionedTerms::reading_all_pays() {
  if (!triple_count_)
    triple_count_ = knowledge_.asserted().default_graph().estimate(kAnyTriple, false, false);
  return *triple_count_ <=
         std::min(kMostTriplesToRead, kTriplesReadForOneQuestion * static_cast<double>(asked_));
}

void MentionedTerms::read_all() {
  const Table triples = knowledge_.asserted().default_graph().join({&kAnyTriple, 1}, Table(3, 1));
  for (const Value term : triples.cells()) in_knowledge_.insert(patterns::Filler(term, terms_).fingerprint);
  has_all_ = true;
  absent_ = Terms();
}

std::size_t MentionedTerms::memory() const {
  return in_knowledge_.bucket_count() * sizeof(std::uint64_t) + absent_.bucket_count() * sizeof(Value);
}

void MentionedTerms::forget() {
  in_knowledge_ = Fingerprints();
  absent_ = Terms();
  has_all_ = false;
  asked_ = 0;
  triple_count_.reset();
}

}  // namespace semcep::enrichment
