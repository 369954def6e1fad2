#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace semcep::model {

// The varying terms of a packed graph, for an event of another number.
std::string renumbered(std::string_view varying_terms, std::uint64_t event_number);

}  // namespace semcep::model
