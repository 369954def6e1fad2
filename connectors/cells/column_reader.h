#pragma once

#include <optional>
#include <span>
#include <vector>

#include "connectors/cells/cell.h"
#include "connectors/cells/conventions.h"
#include "connectors/cells/term_cache.h"
#include "connectors/cells/time_reader.h"
#include "model/schema.h"

namespace semcep::connectors {

struct BadCell {
  std::size_t row;
  const Problem* problem;
};

Reading<model::Value> read_boolean(std::string_view text);
// False if it has a character that no IRI has.
bool may_be_iri(std::string_view text);

// Turns the cells of one attribute into values: plain ones in a tight loop, and the others one by one.
// Each thread needs its own.
class ColumnReader {
 public:
  // Throws model::UsageError if the attribute's FORMAT or ZONE is wrong.
  ColumnReader(const model::Schema& schema, std::size_t attribute, PointHabit habit, model::TermTable& terms);

  // Fills `values`, which is as long as `cells`. Bad cells give unbound values, and are returned in order.
  std::span<const BadCell> read(std::span<const Cell> cells, Conventions& conventions,
                                std::span<model::Value> values);

 private:
  // `quick(cell, value)` says whether it could read the cell; `careful(cell, row)` takes the rest.
  void read_each(std::span<const Cell> cells, std::span<model::Value> values, auto quick, auto careful);
  template <model::AttributeType type>
  void read_numbers(std::span<const Cell> cells, Convention& shared_mark, std::span<model::Value> values);
  void read_times(std::span<const Cell> cells, Conventions& conventions, std::span<model::Value> values);
  void read_terms(std::span<const Cell> cells, std::span<model::Value> values);
  Reading<model::Value> read_iri(std::string_view text);

  std::size_t attribute_;
  model::AttributeType type_;
  PointHabit habit_;
  std::optional<Convention> declared_mark_;
  std::optional<TimeReader> times_;
  std::optional<TermCache> terms_;
  std::vector<BadCell> bad_cells_;
};

}  // namespace semcep::connectors
