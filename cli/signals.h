// How the process meets signals. docs/cli.md has the outcomes.
#pragma once

#include <atomic>

namespace semcep::cli {

// A write to a closed pipe or past `ulimit -f` then fails, and the command ends in good order.
void ignore_signals_of_writing();

// From now on, SIGINT or SIGTERM sets the returned flag; a later one has its usual effect.
const std::atomic<bool>& stop_on_signals();

// If that flag is set, ends the process by its signal, so that a shell stops its script too and nobody takes
// a partial result for a whole one.
void end_if_signalled();

}  // namespace semcep::cli
