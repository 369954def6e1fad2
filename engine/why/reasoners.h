// The funnel of a query or of rules, and what the traced events change in it.
#pragma once

#include "engine/why/report.h"
#include "engine/why/trace.h"

namespace semcep::engine::why {

// `outline` is one of the runner's. The first rows that the traced events bring about join the `trace`, which
// may be null.
ReasonerReport report_on_reasoner(const ReasonerOutline& outline, Trace* trace, Runner& runner);

}  // namespace semcep::engine::why
