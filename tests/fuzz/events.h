#pragma once

#include <string_view>

namespace semcep::tests {

// Reads `text` from a file called `name`, whole and in small chunks. Both must give the same.
void fuzz_events(std::string_view name, std::string_view text);

}  // namespace semcep::tests
