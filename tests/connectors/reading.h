// Reads an input to its end, and spells out what came of it.
#pragma once

#include <string>
#include <vector>

#include "connectors/source.h"
#include "model/schema.h"

namespace semcep::tests {

using Lines = std::vector<std::string>;

struct Outcome {
  Lines events;  // the values of each, joined with `|`; `~` is unbound
  std::vector<std::uint64_t> lines;
  Lines rejects;  // `line: reason`
  Lines records;  // of the rejects
  std::string notes;
  std::string error;
  model::Time clock = model::kDawn;

  friend bool operator==(const Outcome&, const Outcome&) = default;
};

// The first TIMESTAMP is the time.
model::Schema schema_of(std::vector<model::Attribute> attributes);
// time, symbol, price, volume
model::Schema ticks();

// An RDF stream with the time property `:at`, where `:` is `http://e/`. Its events are spelled as the time
// and the graph: `1970-01-01T00:00:01Z :g { :s :p 1 . }`. The blank nodes of event n are `_:n.1`, `_:n.2`,
// ...
model::Schema graphs();

// Checks the contract of EventSource on the way. `reclaim` frees terms after each batch.
Outcome read_all(const model::Schema& schema, connectors::SourceOptions options, bool reclaim = false);
// From a regular file called `ticks.csv`.
Outcome read_file(std::string_view text, const model::Schema& schema = ticks(),
                  connectors::SourceOptions options = {});
Outcome read_pipe(std::string_view text, const model::Schema& schema = ticks(),
                  connectors::SourceOptions options = {});

}  // namespace semcep::tests
