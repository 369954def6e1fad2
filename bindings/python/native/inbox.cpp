#include "bindings/python/native/inbox.h"

namespace semcep::python {

bool Inbox::is_empty() const {
  return matches_.rows().empty() && lines_.empty() && notes_.empty() && rejects_.empty();
}

bool Inbox::is_full() const {
  constexpr std::size_t kMostRows = 10'000;
  constexpr std::size_t kMostBytes = std::size_t{1} << 20;
  return matches_.rows().size() + notes_.size() + rejects_.size() >= kMostRows || lines_.size() >= kMostBytes;
}

void Inbox::put(auto add) {
  std::unique_lock lock(mutex_);
  if (mode_ != Mode::kCollect) {
    changed_.wait(lock, [&] { return !is_full() || stop_; });
    if (is_full()) return;
    if (is_empty()) changed_.notify_all();
  }
  add();
}

MatchHandler Inbox::match_handler() {
  if (mode_ != Mode::kLines) return [this](const Match& match) { put([&] { matches_.add(match); }); };
  return [this](const Match& match) { put([&] { lines_.append(match.json()).push_back('\n'); }); };
}

Options Inbox::connect(Options options, bool skips_rejects) {
  options.stop = &stop_;
  options.on_note = [this](const std::string& note) { put([&] { notes_.push_back(note); }); };
  if (skips_rejects)
    options.on_reject = [this](const Reject& reject) { put([&] { rejects_.push_back(reject); }); };
  return options;
}

void Inbox::wait(Duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return is_closed_ || (mode_ != Mode::kCollect && !is_empty()); });
}

Matches Inbox::take_matches() { return take(matches_, Matches(program_)); }

void Inbox::stop() {
  const std::lock_guard lock(mutex_);
  stop_ = true;
  changed_.notify_all();
}

void Inbox::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

}  // namespace semcep::python
