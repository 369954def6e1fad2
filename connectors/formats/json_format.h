#pragma once

#include <utility>

#include "connectors/formats/format.h"

namespace semcep::connectors {

// True at `#`, `//` or the fence of a code block. The rest of the line is passed over.
bool is_json_comment(std::string_view text);

// Where the next object begins and ends, or whatever else stands between objects. Its begin is npos if there
// is none, and its end if the text stops within it.
std::pair<std::size_t, std::size_t> next_json_element(std::string_view text, std::size_t at);

Layout json_layout(Family family, const Sample& sample, const model::Schema& schema);

}  // namespace semcep::connectors
