#include "engine/testing/child.h"

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/byte_reader.h"
#include "model/diagnostic.h"

namespace semcep::engine::testing {
namespace {

constexpr std::size_t kMostMegabytes = 256;
constexpr int kPollMilliseconds = 20;

[[noreturn]] void fail(int error) {
  throw model::DataError(fmt::format("cannot run the command of a case: {}", std::strerror(error)));
}

// A pipe that collects what the child writes.
class Capture {
 public:
  Capture() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) fail(errno);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    for (int& end : ends_) shut(end);
  }

  [[nodiscard]] int reading_end() const { return ends_[0]; }  // negative once all is read
  [[nodiscard]] int writing_end() const { return ends_[1]; }
  void leave_writing_to_child() { shut(ends_[1]); }

  void read_into(std::string& text) {
    std::array<char, 16384> buffer{};
    const ssize_t size = read(ends_[0], buffer.data(), buffer.size());
    if (size > 0) text.append(buffer.data(), size);
    if (size == 0) shut(ends_[0]);
    if (size < 0 && errno != EINTR) fail(errno);
  }

 private:
  static void shut(int& end) {
    if (end >= 0) close(end);
    end = -1;
  }

  std::array<int, 2> ends_{};
};

// A process that does not outlive this object.
class Child {
 public:
  Child(std::vector<std::string> arguments, const std::string& folder, Capture& output, Capture& errors) {
    arguments.insert(arguments.begin(), "semcep");
    std::vector<char*> words;
    words.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) words.push_back(argument.data());
    words.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, output.writing_end(), STDOUT_FILENO);
    if (error == 0) error = posix_spawn_file_actions_adddup2(&actions, errors.writing_end(), STDERR_FILENO);
    if (error == 0)
      error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (error == 0) error = posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    if (error == 0) error = posix_spawn(&id_, "/proc/self/exe", &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) fail(error);
    output.leave_writing_to_child();
    errors.leave_writing_to_child();
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    wait();
  }

  // As `waitpid` reports it.
  int wait() {
    int state = 0;
    while (waitpid(id_, &state, 0) < 0 && errno == EINTR) continue;
    id_ = 0;
    return state;
  }

 private:
  pid_t id_ = 0;
};

}  // namespace

Outcome run_child(std::vector<std::string> arguments, const std::string& folder, model::Duration time_limit,
                  const std::atomic<bool>& stop) {
  Capture output;
  Capture errors;
  Child child(std::move(arguments), folder, output, errors);
  const std::chrono::nanoseconds limit(time_limit);
  const auto start = std::chrono::steady_clock::now();

  Outcome outcome;
  while (output.reading_end() >= 0 || errors.reading_end() >= 0) {
    std::array<pollfd, 2> pipes{{{output.reading_end(), POLLIN, 0}, {errors.reading_end(), POLLIN, 0}}};
    if (poll(pipes.data(), pipes.size(), kPollMilliseconds) < 0 && errno != EINTR) fail(errno);
    if (stop) throw model::Stopped();
    if (pipes[0].revents != 0) output.read_into(outcome.output);
    if (pipes[1].revents != 0) errors.read_into(outcome.errors);
    if (std::chrono::steady_clock::now() - start > limit)
      outcome.ending = fmt::format("no end within {} s", std::chrono::duration<double>(limit).count());
    if (outcome.output.size() + outcome.errors.size() > kMostMegabytes << 20)
      outcome.ending = fmt::format("more than {} MB of output", kMostMegabytes);
    if (!outcome.ending.empty()) return outcome;
  }

  const int state = child.wait();
  if (WIFEXITED(state)) outcome.status = WEXITSTATUS(state);
  outcome.ending = outcome.status
                       ? fmt::format("exit status {}", *outcome.status)
                       : fmt::format("signal {} ({})", WTERMSIG(state), strsignal(WTERMSIG(state)));
  return outcome;
}

}  // namespace semcep::engine::testing
