// Streams whose events carry graphs.
#pragma once

#include "patterns/binder/context.h"

namespace semcep::patterns::binder {

// Both add the hidden attributes.
void read_as_rdf(Stream& stream, GraphInput input);
void bind_rdf_input(Context& context, const syntax::Stream& written, Stream& stream);
GraphMapping bind_mapping(Context& context, const syntax::Stream& written, const model::Schema& schema,
                          const sparql::Variables& variables);

// Those of the declared streams with graphs.
std::vector<model::Schema> graph_schemas(const Program& program);
// The stream that definitions range over. Where there is none, it is an error at `user`.
std::optional<std::size_t> stream_of_definitions(Context& context, model::Span user);
// Completes that stream, once all others are declared.
void list_members(Context& context);

// `?slot kRole role`
sparql::TriplePattern role_triple(Slot slot, std::string_view role, model::Span span,
                                  model::TermTable& terms);

}  // namespace semcep::patterns::binder
