#include "kb/store/fault_guard.h"

#include <csignal>

#include <catch2/catch.hpp>
#include <sys/wait.h>
#include <unistd.h>

namespace semcep::kb {
namespace {

TEST_CASE("the guard does not go before a handler that passes faults on to it") {
  const pid_t child = fork();
  if (child == 0) {
    static struct sigaction guard {};
    static int calls = 0;
    std::signal(SIGSEGV, SIG_DFL);
    install_fault_guard();
    struct sigaction host {};
    host.sa_flags = SA_SIGINFO | SA_NODEFER;
    host.sa_sigaction = [](int signal, siginfo_t* info, void* context) {
      if (++calls > 1) _exit(1);
      guard.sa_sigaction(signal, info, context);
    };
    sigaction(SIGSEGV, &host, &guard);
    install_fault_guard();
    raise(SIGSEGV);
    _exit(2);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV));
}

}  // namespace
}  // namespace semcep::kb
