// The bounds on event input. Past one, the record or the input is refused with a message that names it.
#pragma once

#include <cstddef>

namespace semcep::connectors {

// Bytes of a CSV row, a JSON record, an RDF statement or an event's graph. The run ends at a longer one.
inline constexpr std::size_t kLongestRecord = std::size_t{16} << 20;

// Of a CSV header, or of the first row where there is none. A spreadsheet has 16,384.
inline constexpr std::size_t kMostColumns = 100'000;

// Rows that are not empty.
inline constexpr std::size_t kMostRowsAboveHeader = 1000;

// In all rows, empty ones too.
inline constexpr std::size_t kMostFieldsAboveHeader = 500'000;

// Objects and arrays within each other, the record itself included. A deeper record is a reject.
inline constexpr std::size_t kDeepestJson = 1000;

// Bytes of a pipe that are held back in wait for a value that tells how dates or numbers are spelled.
inline constexpr std::size_t kLongestSearch = std::size_t{16} << 20;

}  // namespace semcep::connectors
