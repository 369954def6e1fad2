// The forms in which a comparison is shown; docs/cli.md describes them.
#pragma once

#include <string>
#include <vector>

#include "engine/compare/comparison.h"

namespace semcep::engine::compare {

std::string as_text(const Comparison& comparison);
std::string as_json(const Comparison& comparison);
std::string as_html(const Comparison& comparison);

// What the text and the page share. The first row holds the headings, and the first column the plans.
using Cells = std::vector<std::vector<std::string>>;
Cells table_of(const Trials& trials);
std::string summary_of(const Trials& trials, bool cached);

}  // namespace semcep::engine::compare
