#pragma once

#include <cstdint>
#include <iosfwd>

#include "model/term_table.h"
#include "sparql/evaluate.h"

namespace semcep::sparql {

// An aligned table that is safe to show on a terminal, and the four W3C results formats.
enum class ResultFormat : std::uint8_t { kTable, kJson, kXml, kCsv, kTsv };

// The triples of CONSTRUCT and DESCRIBE are written as N-Triples, whatever the format.
void write_results(const QueryResult& result, ResultFormat format, const model::TermTable& terms,
                   std::ostream& out);

}  // namespace semcep::sparql
