#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/term.h"
#include "model/value.h"

namespace semcep::model {

// The terms that live state still refers to. Whatever holds values has a `mark(LiveTerms&)`.
class LiveTerms {
 public:
  void keep(Value value) {
    if (!value.is_interned()) return;
    if (value.id() >= kept_.size()) kept_.resize(2 * std::size_t{value.id()} + 1);
    kept_[value.id()] = true;
  }
  void keep(std::span<const Value> values) {
    for (const Value value : values) keep(value);
  }
  [[nodiscard]] bool has(TermId id) const { return id < kept_.size() && kept_[id]; }

 private:
  std::vector<bool> kept_;
};

// The engine's one id space: every term that is not inline has a dense id here.
// Any thread may intern and read. Texts stay valid until a `reclaim` that does not keep their term.
class TermTable {
 public:
  TermTable();
  TermTable(const TermTable&) = delete;
  TermTable& operator=(const TermTable&) = delete;

  Value string(std::string_view text) { return intern(Kind::kString, text, {}, {}); }
  Value iri(std::string_view text) { return intern(Kind::kIri, text, {}, {}); }
  Value blank(std::string_view label) { return intern(Kind::kBlank, label, {}, {}); }
  // Inline where the spelling is canonical, so that one term is always one Value.
  Value literal(std::string_view text, std::string_view datatype);
  // Language tags are kept in lower case.
  Value tagged(std::string_view text, std::string_view language);
  // Unbound unless the three make an RDF-star triple, of at most kMaxQuotedTriples in all.
  // Keeping it through a `reclaim` keeps its parts too.
  Value triple(Value subject, Value predicate, Value object);
  Value intern(const TermView& term);

  // The subject, predicate and object of a kTriple.
  [[nodiscard]] std::array<Value, 3> parts(Value triple) const;

  // For interned values alone.
  [[nodiscard]] std::string_view text(Value value) const { return entry(value.id()).text; }

  // For any bound value. The text of an inline one is put in `scratch`.
  [[nodiscard]] TermView view(Value value, std::string& scratch) const;
  [[nodiscard]] std::string lexical_form(Value value) const;
  [[nodiscard]] std::string to_ntriples(Value value) const;
  // As SPARQL's DATATYPE and LANG give them; empty for what is no literal.
  [[nodiscard]] std::string_view datatype(Value value) const;
  [[nodiscard]] std::string_view language(Value value) const;

  // The inline value that a kLiteral such as "042"^^xsd:int denotes, if any; else `value` itself.
  [[nodiscard]] Value denoted(Value value) const {
    if (value.kind() != Kind::kLiteral) return value;
    const Value meaning = entry(value.id()).denoted;
    return meaning.is_bound() ? meaning : value;
  }

  // Exempts all present terms from `reclaim`: the constants of a program and of its plan.
  void pin_all();
  // Frees the other terms for reuse. No other thread may use the table meanwhile.
  void reclaim(const LiveTerms& live);
  // Changes with each `reclaim`; a cache of ids that marks nothing is good for one epoch.
  [[nodiscard]] std::uint64_t epoch() const { return epoch_.load(std::memory_order_relaxed); }

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t memory() const;

 private:
  struct Entry {
    std::string text;
    const std::string* qualifier = nullptr;  // the datatype, or `@` and the language
    Value denoted;
    Kind kind = Kind::kUnbound;  // kUnbound while the id is free
    bool pinned = false;
    std::uint32_t hash = 0;
  };
  struct Quoted {
    std::array<Value, 3> parts;
    std::size_t triples = 1;  // itself and those nested in it
  };
  struct Bucket {
    static constexpr TermId kEmpty = ~TermId{0};
    std::uint32_t hash = 0;
    TermId id = kEmpty;
  };

  // Entries never move, so reading one needs no lock. Each segment is twice the one before.
  static constexpr unsigned kFirstSegmentBits = 8;
  static std::pair<unsigned, std::size_t> place_of(TermId id) {
    const std::size_t index = std::size_t{id} + (1U << kFirstSegmentBits);
    const unsigned bits = std::bit_width(index) - 1;
    return {bits - kFirstSegmentBits, index - (std::size_t{1} << bits)};
  }
  [[nodiscard]] const Entry& entry(TermId id) const {
    const auto [segment, offset] = place_of(id);
    return starts_[segment][offset];
  }
  Entry& entry_to_change(TermId id);

  Value intern(Kind kind, std::string_view text, std::string_view qualifier, Value denoted);
  TermId allocate();
  void rebuild_index();
  void keep_parts(TermId triple, LiveTerms& kept) const;

  mutable std::mutex mutex_;
  std::array<std::vector<Entry>, 25> segments_;
  std::array<const Entry*, 25> starts_{};
  std::vector<Bucket> index_;
  std::vector<TermId> free_ids_;
  std::set<std::string, std::less<>> qualifiers_;
  std::map<TermId, Quoted> quoted_;
  TermId next_id_ = 0;
  std::size_t text_bytes_ = 0;
  std::atomic<std::uint64_t> epoch_ = 0;
};

}  // namespace semcep::model
