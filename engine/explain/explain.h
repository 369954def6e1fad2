// `semcep explain`: how a program will be run, or was.
#pragma once

#include <string>

#include "engine/run.h"

namespace semcep::engine::explain {

enum class Format : std::uint8_t { kText, kJson, kDot };

// Without inputs the plans rest on assumptions about the streams; with them, on their first batch.
// `analyze` runs them to their end. No match is written. Throws model::Error.
std::string explain(const RunOptions& options, bool analyze, Format format);

}  // namespace semcep::engine::explain
