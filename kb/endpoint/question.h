// The SPARQL that endpoints are sent. It keeps to what both Virtuoso and Fuseki are tested to get right,
// and where servers differ it asks for too much: the caller checks each row again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kb/endpoint/client.h"
#include "sparql/analysis.h"
#include "sparql/evaluation/rows.h"

namespace semcep::kb::endpoint {

// A basic graph pattern.
struct Branch {
  std::vector<sparql::TriplePattern> triples;  // without paths
  sparql::Slots wanted;                        // what to bring back, besides the keys
  std::vector<sparql::Expression> filters;     // solutions that fail one may be left out
  sparql::Node graph;                          // neither variable nor bound for the default graph
};

// The solutions of some branches for a table of keys, as one query.
class Question {
 public:
  // `keys` are distinct, with a column for each of `inputs`, which all occur in every branch. It must outlive
  // this.
  Question(const std::vector<Branch>& branches, sparql::Slots inputs, const model::Table& keys,
           model::TermTable& terms);

  // For the keys [first, last). `with_digits` also asks for numbers as text.
  [[nodiscard]] QueryText text(std::size_t first, std::size_t last, bool with_digits) const;
  // Whether the server's rows are the solutions one to one, so that a LIMIT means the same to both.
  [[nodiscard]] bool is_exact() const;

  struct Solution {
    std::size_t key = 0;
    std::size_t branch = 0;
    std::span<const model::Value> values;  // one for each wanted slot
  };
  // What a row of the answer says. Empty if the server matched a number that is another term.
  // Throws MalformedResults if it does not belong to the keys [first, last).
  std::optional<Solution> read(std::span<model::Value> row, std::size_t first, std::size_t last) const;

 private:
  struct Written {
    std::string text;
    std::size_t wanted = 0;
    std::vector<sparql::Node> witnessed;  // the objects that the columns after the wanted ones must equal
  };

  [[nodiscard]] Written write(const Branch& branch) const;
  [[nodiscard]] bool needs_witness(const sparql::Node& object) const;
  [[nodiscard]] std::size_t column_of(sparql::Slot input) const;
  [[nodiscard]] std::string values(std::size_t first, std::size_t last) const;
  [[nodiscard]] model::Value key_number(model::Value cell) const;
  [[nodiscard]] bool has_tag() const { return branches_.size() > 1 || (inputs_.empty() && width_ == 0); }

  sparql::Slots inputs_;
  const model::Table& keys_;
  model::TermTable& terms_;
  std::optional<sparql::RowSet> echoed_;  // the keys, if rows name theirs by term and not by number
  std::vector<Written> branches_;
  bool is_in_order_ = false;
  std::size_t width_ = 0;  // of the values in a row; they come first
};

}  // namespace semcep::kb::endpoint
