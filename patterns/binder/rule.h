#pragma once

#include "patterns/binder/predicates.h"
#include "patterns/binder/rule_blocks.h"

namespace semcep::patterns::binder {

// Adds it to the draft's context, with its arithmetic taken out of its atoms. Reports variables that are
// unsafe.
void bind_rule(Context& context, Predicates& predicates, RuleDraft& draft, syntax::Rule written);

}  // namespace semcep::patterns::binder
