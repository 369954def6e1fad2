// Results as CSV and tables show them: an object is a column for each field, and an array is joined with `;
// `.
#pragma once

#include <string>
#include <vector>

#include "connectors/output/value_text.h"
#include "model/result.h"
#include "model/term_table.h"

namespace semcep::connectors {

// `event`, `time` and `start`, then names such as `price` and `a.price`.
std::vector<std::string> flat_names(const model::ResultSchema& schema);

struct FlatCell {
  std::string text;
  bool is_number = false;  // one number alone
};

class Flattener {
 public:
  explicit Flattener(const model::TermTable& terms) : terms_(terms) {}

  // One cell for each flat name, valid until the next call.
  std::span<const FlatCell> flatten(const model::ResultSchema& schema, const model::ResultRow& row);

 private:
  FlatCell& next_cell();
  void add(const model::Value* values, std::size_t count, std::size_t stride);
  void append(std::string& text, model::Value value);

  const model::TermTable& terms_;
  std::vector<FlatCell> cells_;
  std::size_t used_ = 0;
  TimeWriter times_;
};

}  // namespace semcep::connectors
