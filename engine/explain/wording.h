// Figures and phrases for people to read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/explain/outline.h"
#include "engine/reasoner_outline.h"

namespace semcep::engine::explain {

// `0.04`, `2.5`, `12,345`
std::string amount(double value);
// `1 row`, `2.5 rows`
std::string amount(double value, std::string_view singular);
// `35%`, `0.12%`
std::string percent(double share);

// `NOT ticks AS b`
std::string step_name(const StepOutline& step);
// `NEXT within 5m`
std::string policy_and_window(const Outline& outline);
// `Query Means: pull, every 1m; RSTREAM, ...`
std::string title_of(const ReasonerOutline& outline);

// Rows of cells, in columns. `alignments` has a `<` or a `>` for each column.
std::string table(const std::vector<std::vector<std::string>>& rows, std::string_view alignments,
                  std::size_t indent);

// Breaks SPARQL text between its triples and filters, where a line would be longer than `width`.
std::vector<std::string> wrapped(std::string_view sparql, std::size_t width);

}  // namespace semcep::engine::explain
