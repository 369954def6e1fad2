// Feeds the ticks of `semcep generate` to a command through a pipe, at a steady rate, and reads its matches.
//
//   pipe_latency TICKS.csv EVENTS_A_SECOND COMMAND...
//
// For each match it prints the number of the tick that completed it and its latency in microseconds: from
// when that tick was due to be written until the match has been read. So a command that stalls is charged for
// all the ticks that it holds up. The driver never sleeps, and needs a core of its own.
#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

void require(bool has_worked, const char* what) {
  if (!has_worked) throw std::system_error(errno, std::generic_category(), what);
}

struct Ticks {
  std::string text;
  std::vector<std::size_t> ends;           // of each tick's line
  std::vector<std::int64_t> milliseconds;  // they differ, so a match's time names its tick
};

Ticks read_ticks(const char* path) {
  Ticks ticks;
  std::ifstream file(path);
  require(!std::getline(file, ticks.text).fail(), path);
  ticks.text += '\n';
  for (std::string line; std::getline(file, line);) {
    ticks.ends.push_back(ticks.text.append(line).append("\n").size());
    ticks.milliseconds.push_back(std::stoll(line));
  }
  if (ticks.ends.empty()) throw std::runtime_error("there are no ticks");
  return ticks;
}

struct Child {
  pid_t id = 0;
  int input = -1;  // neither end blocks
  int output = -1;
};

Child start(char** command) {
  std::array<int, 2> input{};
  std::array<int, 2> output{};
  require(pipe2(input.data(), O_CLOEXEC) == 0 && pipe2(output.data(), O_CLOEXEC) == 0, "pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  Child child{.input = input[1], .output = output[0]};
  errno = posix_spawnp(&child.id, command[0], &actions, nullptr, command, environ);
  require(errno == 0, command[0]);
  posix_spawn_file_actions_destroy(&actions);
  close(input[0]);
  close(output[1]);
  require(fcntl(child.input, F_SETFL, O_NONBLOCK) == 0 && fcntl(child.output, F_SETFL, O_NONBLOCK) == 0,
          "fcntl");
  return child;
}

struct Matches {
  std::vector<std::string> lines;
  std::vector<Seconds> read_at;  // since the first tick was due
};

Matches exchange(const Child& child, const Ticks& ticks, double rate) {
  Matches matches;
  std::string line;
  std::vector<char> buffer(1 << 16);
  std::size_t written = 0;
  for (const Clock::time_point started = Clock::now();;) {
    const auto newest_due = static_cast<std::size_t>(Seconds(Clock::now() - started).count() * rate);
    if (const std::size_t end = ticks.ends[std::min(newest_due, ticks.ends.size() - 1)]; written < end) {
      const ssize_t count = write(child.input, ticks.text.data() + written, end - written);
      require(count >= 0 || errno == EAGAIN, "writing to the command");
      written += std::max<ssize_t>(count, 0);
      if (written == ticks.text.size()) close(child.input);
    }
    const ssize_t count = read(child.output, buffer.data(), buffer.size());
    if (count == 0) return matches;
    require(count > 0 || errno == EAGAIN, "reading from the command");
    for (ssize_t byte = 0; byte < count; ++byte) {
      line += buffer[byte];
      if (buffer[byte] != '\n') continue;
      matches.read_at.emplace_back(Clock::now() - started);
      matches.lines.push_back(line);
      line.clear();
    }
  }
}

std::size_t tick_of(const std::string& match, const Ticks& ticks) {
  std::tm minute{};
  const std::size_t key = std::min(match.find("\"time\":"), match.size());
  if (const char* seconds = strptime(match.c_str() + key, "\"time\":\"%Y-%m-%dT%H:%M:", &minute)) {
    const std::int64_t time = timegm(&minute) * 1000 + std::llround(std::strtod(seconds, nullptr) * 1000);
    const auto tick = std::ranges::lower_bound(ticks.milliseconds, time);
    if (tick != ticks.milliseconds.end() && *tick == time) return tick - ticks.milliseconds.begin();
  }
  throw std::runtime_error("this match has not the time of a tick: " + match);
}

}  // namespace

int main(int argc, char** argv) try {
  const double rate = argc > 3 ? std::strtod(argv[2], nullptr) : 0;
  if (!(rate > 0)) {
    std::fputs("usage: pipe_latency TICKS.csv EVENTS_A_SECOND COMMAND...\n", stderr);
    return 2;
  }
  const Ticks ticks = read_ticks(argv[1]);
  const Child child = start(argv + 3);
  std::signal(SIGPIPE, SIG_IGN);
  const Matches matches = exchange(child, ticks, rate);
  int status = 0;
  require(waitpid(child.id, &status, 0) == child.id, "waitpid");
  if (status != 0) throw std::runtime_error("the command failed");
  for (std::size_t match = 0; match < matches.lines.size(); ++match) {
    const std::size_t tick = tick_of(matches.lines[match], ticks);
    std::printf("%zu %.1f\n", tick,
                (matches.read_at[match].count() - static_cast<double>(tick) / rate) * 1e6);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "pipe_latency: %s\n", error.what());
  return 1;
}
