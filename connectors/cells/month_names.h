#pragma once

#include <string_view>

namespace semcep::connectors {

// The month from 1 to 12 that `word` names in a language of western Europe, whole or by three letters or
// more; else 0.
int month_named(std::string_view word);

}  // namespace semcep::connectors
