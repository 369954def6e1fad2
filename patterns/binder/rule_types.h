// Atoms join by term, so 25 never meets 25.0. Where the types are known, that is said beforehand.
#pragma once

#include "patterns/binder/context.h"
#include "patterns/rules.h"

namespace semcep::patterns::binder {

void warn_of_terms_that_never_join(Context& context, const RuleContext& block);

}  // namespace semcep::patterns::binder
