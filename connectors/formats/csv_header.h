#pragma once

#include "connectors/formats/format.h"

namespace semcep::connectors {

// The columns that are spelled most like `name`.
std::vector<std::size_t> columns_named(std::string_view name, const std::vector<std::string>& header);

// The header is the first row that, under some separator, has all the columns that the stream names.
// A stream that only numbers its columns needs none. See `detect_layout`.
std::optional<Layout> detect_csv_layout(const Sample& sample, const model::Schema& schema);

}  // namespace semcep::connectors
