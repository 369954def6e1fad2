// Events that are defined by a class expression.
#pragma once

#include "patterns/binder/context.h"

namespace semcep::patterns::binder {

// definitions.cpp: a stream, an event, or else a class, which becomes a definition with no name of its own.
std::optional<Source> bind_source(Context& context, const syntax::Entity& name);

// class_blocks.cpp: gives `event` the block that finds a subject in the class, whose names are settled.
// False if it is too large, which is reported.
bool add_class_block(Context& context, const syntax::ClassExpression& expression, LogicalEvent& event);

// data_ranges.cpp
bool is_datatype(std::string_view iri);
bool is_numeric_datatype(std::string_view iri);
// What a value must meet to be of that datatype and within the facets. With no datatype, only the latter.
std::vector<sparql::Expression> range_tests(Slot value, std::string_view datatype,
                                            const std::vector<syntax::Facet>& facets,
                                            model::TermTable& terms);

}  // namespace semcep::patterns::binder
