#include "cli/terminal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "model/inert_text.h"
#include "model/output_file.h"
#include "model/text.h"
#include "model/unicode.h"

namespace semcep::cli {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

std::mutex screen;
std::size_t width_of_progress = 0;  // 0 while none is shown

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Replaces the line of progress. Spaces clear it on any terminal, with no escape sequence.
void write_over_progress(const std::string& text, std::size_t new_width) {
  const std::lock_guard lock(screen);
  const std::size_t old_width = std::exchange(width_of_progress, new_width);
  const std::string all = (old_width == 0 ? "" : '\r' + std::string(old_width, ' ') + '\r') + text;
  std::fwrite(all.data(), 1, all.size(), stderr);
}

// The label starts the line, or follows its place. A quoted line of a program starts with a space.
std::string coloured(std::string_view line) {
  constexpr std::array<std::pair<std::string_view, int>, 4> kColours{
      {{"error:", 31}, {"warning:", 33}, {"note:", 36}, {"hint:", 36}}};
  const std::size_t after_place = line.find(": ") == kNone ? 0 : line.find(": ") + 2;
  for (const std::size_t at : {std::size_t{0}, after_place}) {
    for (const auto& [label, colour] : kColours) {
      if (line.starts_with(' ') || !line.substr(at).starts_with(label)) continue;
      return fmt::format("{}\x1b[1;{}m{}\x1b[0m{}", line.substr(0, at), colour, label,
                         line.substr(at + label.size()));
    }
  }
  return std::string(line);
}

std::string rate_text(double per_second) {
  if (per_second >= 1e6) return fmt::format("{:.1f}M/s", per_second / 1e6);
  if (per_second >= 1e3) return fmt::format("{:.1f}k/s", per_second / 1e3);
  return fmt::format("{:.{}f}/s", per_second, per_second < 10 ? 1 : 0);
}

std::string time_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

// A line that wraps could not be rewritten.
std::string fitted(std::string text) {
  winsize size{};
  const std::size_t columns =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  while (model::display_width(text) >= columns) {
    while ((text.back() & 0xC0) == 0x80) text.pop_back();
    text.pop_back();
  }
  return text;
}

bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

void tell(std::string_view message) {
  const bool colours = can_show_progress() && variable("NO_COLOR").empty();
  const std::string inert = model::inert_on_terminal(message);
  std::string text;
  for (std::string_view rest = inert; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    text.append(colours ? coloured(line) : line).append("\n");
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  write_over_progress(text, 0);
}

bool print(std::string_view text) {
  model::OutputFile output("-");
  return output.is_terminal() ? output.write(model::inert_on_terminal(text)) : output.write(text);
}

bool can_show_progress() { return isatty(STDERR_FILENO) != 0 && variable("TERM") != "dumb"; }

void ProgressLine::show(const State& state) {
  const Clock::time_point now = Clock::now();
  if (state.activity != first_.activity || state.count < first_.count) {
    first_ = state;
    started_ = now;
  }
  if (now - shown_ < std::chrono::milliseconds(100) || is_in_background()) return;
  shown_ = now;
  const std::string text = fitted(model::printable(text_of(state, now), kNone));
  write_over_progress(text, model::display_width(text));
}

void ProgressLine::hide() { write_over_progress({}, 0); }

std::string ProgressLine::text_of(const State& state, Clock::time_point now) const {
  std::string text = fmt::format("{}, {}", model::counted(state.count, state.unit), state.activity);
  if (state.share) text += fmt::format(" {:.0f}%", std::floor(100 * *state.share));
  const double seconds = std::chrono::duration<double>(now - started_).count();
  if (seconds < 0.1) return text;
  if (state.count > first_.count)
    text += ", " + rate_text(static_cast<double>(state.count - first_.count) / seconds);
  if (first_.share && state.share > first_.share)
    text += ", " + time_text(seconds * (1 - *state.share) / (*state.share - *first_.share)) + " left";
  return text;
}

}  // namespace semcep::cli
