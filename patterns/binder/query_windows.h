// Settles which stream each window of a query reads, and which windows each part of its pattern sees.
#pragma once

#include "patterns/binder/context.h"
#include "patterns/query.h"

namespace semcep::patterns::binder {

// `?event a :Name ; :attribute value`, as `--format trig` writes a match.
GraphMapping default_mapping(Context& context, const model::Schema& schema);

// A declared name, the IRI of a stream or a statement, or else an RDF stream that it adds to the program.
std::optional<Source> source_of_window(Context& context, const sparql::Node& stream);

// Fills the windows and graphs of `query`, whose pattern is `whole`, and adds what they read to `sources`.
void bind_windows(Context& context, const sparql::WindowedQuery& written, sparql::Pattern& whole,
                  Query& query, std::vector<Source>& sources);

}  // namespace semcep::patterns::binder
