// CQELS 2.0's soft rules: SHACL rules whose CONSTRUCT is a windowed query.
#pragma once

#include <string>

#include "patterns/binder/context.h"

namespace semcep::patterns::binder {

// Appends those of the RDF file at `path`, whose content is `text`. `clause` is where the program names the
// file. It reports their mistakes, and throws model::DataError if the file is no RDF.
void import_shacl_rules(Context& context, const std::string& path, std::string_view text, model::Span clause,
                        syntax::RuleList& list);

}  // namespace semcep::patterns::binder
