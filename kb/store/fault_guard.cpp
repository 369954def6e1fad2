#include "kb/store/fault_guard.h"

#include <csetjmp>
#include <csignal>
#include <utility>

namespace semcep::kb {
namespace {

thread_local sigjmp_buf* landing = nullptr;

template <int kSignal>
class Handler {
 public:
  Handler() {
    struct sigaction ours {};
    ours.sa_sigaction = on_fault;
    ours.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;  // not blocked, so the jump has no mask to restore
    sigaction(kSignal, &ours, &earlier_);
  }

 private:
  static void on_fault(int signal, siginfo_t* info, void* context) {
    abandon_guarded();
    if ((earlier_.sa_flags & SA_SIGINFO) != 0) return earlier_.sa_sigaction(signal, info, context);
    sigaction(signal, &earlier_, nullptr);
    raise(signal);
  }

  static inline struct sigaction earlier_ {};
};

}  // namespace

bool run_guarded(void (*action)(void*), void* argument) {
  static const std::pair<Handler<SIGBUS>, Handler<SIGSEGV>> installed;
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
