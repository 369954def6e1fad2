#pragma once

#include "connectors/formats/format.h"

namespace semcep::connectors {

// True at `#`, `//` or the fence of a code block. The rest of the line is passed over.
bool is_json_comment(std::string_view text);

Layout json_layout(Family family, const Sample& sample, const model::Schema& schema);

}  // namespace semcep::connectors
