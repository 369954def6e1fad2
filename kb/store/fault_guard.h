// LMDB trusts its file: a damaged or missing page makes it fault or abort. The guard turns that into a
// result.
#pragma once

namespace semcep::kb {

// Handles SIGBUS, SIGSEGV and SIGFPE. Faults outside a guard go on to the handler that was there before.
// One that is installed later, as by a host or another copy of this library, is left in place.
void install_fault_guard();

// False if `action` was abandoned. It is left by a long jump, so it must own nothing that has a destructor.
bool run_guarded(void (*action)(void*), void* argument);

template <class Action>
bool run_guarded(Action action) {
  return run_guarded([](void* erased) { (*static_cast<Action*>(erased))(); }, &action);
}

// Abandons this thread's guarded action, if there is one.
void abandon_guarded();

}  // namespace semcep::kb
