#include "kb/store/fault_guard.h"

#include <array>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <utility>

namespace semcep::kb {
namespace {

thread_local sigjmp_buf* landing = nullptr;

struct sigaction& earlier_handler(int signal) {
  static std::array<struct sigaction, NSIG> handlers{};
  return handlers[signal];
}

void on_fault(int signal, siginfo_t* info, void* context) {
  abandon_guarded();
  const struct sigaction& earlier = earlier_handler(signal);
  if ((earlier.sa_flags & SA_SIGINFO) != 0) return earlier.sa_sigaction(signal, info, context);
  sigaction(signal, &earlier, nullptr);
  raise(signal);
}

}  // namespace

void install_fault_guard() {
  static std::mutex mutex;
  static bool is_installed = false;
  const std::lock_guard lock(mutex);
  struct sigaction ours {};
  ours.sa_sigaction = on_fault;
  ours.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;  // not blocked, so the jump has no mask to restore
  for (const int signal : {SIGBUS, SIGSEGV, SIGFPE}) {
    struct sigaction current {};
    sigaction(signal, nullptr, &current);
    // A handler that came after ours may pass faults on to it, and must not get them back.
    const bool is_gone =
        current.sa_handler == SIG_DFL || current.sa_handler == earlier_handler(signal).sa_handler;
    if (is_installed && !is_gone) continue;
    earlier_handler(signal) = current;  // first, since the threads of a JVM fault all the time
    sigaction(signal, &ours, nullptr);
  }
  is_installed = true;
}

bool run_guarded(void (*action)(void*), void* argument) {
  sigjmp_buf here;
  if (sigsetjmp(here, 0) != 0) return false;
  landing = &here;
  action(argument);
  landing = nullptr;
  return true;
}

void abandon_guarded() {
  if (landing != nullptr) siglongjmp(*std::exchange(landing, nullptr), 1);
}

}  // namespace semcep::kb
