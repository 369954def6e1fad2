#pragma once

#include "patterns/binder/context.h"

namespace semcep::patterns::binder {

// Binds a windowed query without making it a statement of the program.
Reasoner reasoner_of(Context& context, const syntax::Name& name, syntax::Query written);

}  // namespace semcep::patterns::binder
