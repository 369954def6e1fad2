// Terms and their ids. The table `terms` maps an id to the term's encoding. The index `ids` holds (hash,
// length, id) for each; a hit there is only a candidate, so terms of any length and equal hashes are safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kb/store/index.h"
#include "model/term.h"

namespace semcep::kb {

// Equal terms get equal bytes. A blank node is the same only under the same `scope`.
// Inside a quoted triple, here and in a Dictionary, its label is its id in decimal digits.
void encode_term(const model::TermView& term, Id scope, std::string& out);
std::uint32_t hash_of_term(std::string_view encoded);

// For one thread.
class Dictionary {
 public:
  explicit Dictionary(const Transaction& transaction)
      : terms_(transaction, TableName::kTerms), ids_(transaction, TableName::kIds, kUnionGraph) {}

  // kNoId where the store lacks it.
  Id find(std::string_view encoded);
  // Valid until the next call.
  model::TermView term(Id id);
  // The id that the next new term will get.
  Id end();

 private:
  std::string_view encoding(Id id);

  Cursor terms_;
  IndexReader ids_;
  std::string datatype_;
};

// Gives ids to the terms of a load. It remembers those it has met in about `memory` bytes; when that is
// full, it merges the new ones into the index and starts afresh.
class DictionaryWriter {
 public:
  DictionaryWriter(const Transaction& transaction, std::size_t memory);

  // The blank nodes that follow are new ones. Nothing may be staged.
  void start_document() { scope_ = next_id_; }
  // Terms are looked up a few dozen at a time, so that their cache misses overlap.
  void stage(const model::TermView& term);
  // The ids of the staged terms, valid until the next call.
  std::span<const Id> intern_staged();
  void flush();

 private:
  struct Bucket {
    std::uint32_t hash = 0;
    std::uint32_t place = 0;  // in `texts_`, just after the term's Header; 0 while the bucket is free
  };
  struct Staged {
    std::string encoded;
    std::uint32_t hash = 0;
  };
  struct Header {
    Id id;
    std::uint32_t size;
  };

  [[nodiscard]] Header header_of(Bucket bucket) const;
  Id intern(const Staged& term);
  Id add(const Staged& term);
  void remember(Bucket& bucket, const Staged& term, Id id);
  void grow();

  const Transaction& transaction_;
  std::size_t memory_;
  Cursor terms_;
  std::optional<Dictionary> stored_;
  Id next_id_;
  Id scope_;
  std::vector<Staged> staged_;  // never shrinks, so that its strings keep their room
  std::size_t staged_count_ = 0;
  std::vector<Id> ids_;
  std::vector<Bucket> buckets_;
  std::size_t remembered_ = 0;
  std::string texts_;
  std::vector<Record> unindexed_;
  bool has_added_quoted_ = false;
};

}  // namespace semcep::kb
