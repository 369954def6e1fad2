#pragma once

#include "engine/why/scene.h"
#include "engine/why/variants.h"

namespace semcep::engine::why {

// Likely reasons why all candidates fell at the condition of `variant`. `samples` are some of those that
// passed the variant before.
std::vector<std::string> diagnose(const Variant& variant, const std::vector<Sample>& samples, Runner& runner);

}  // namespace semcep::engine::why
