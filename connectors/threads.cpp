#include "connectors/threads.h"

#include <algorithm>
#include <utility>

#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#ifdef SEMCEP_TSAN
#include <sanitizer/tsan_interface.h>

// TBB's own memory passes between threads unseen, too.
extern "C" const char* __tsan_default_suppressions() { return "called_from_lib:libtbb.so\n"; }
#endif

namespace semcep::connectors {

// ThreadSanitizer cannot see into Debian's TBB, so it is told of the two orders that TBB promises: work comes
// after what was done before it was handed out, and before what is done once it was waited for.
class Handover {
 public:
  void hand_out() { release(start_); }
  void run(const auto& work) {
    acquire(start_);
    const std::unique_ptr<char, void (*)(char*)> at_end(&end_, [](char* end) { release(*end); });
    work();
  }
  void take_back(const auto& wait) {
    const std::unique_ptr<char, void (*)(char*)> at_end(&end_, [](char* end) { acquire(*end); });
    wait();
  }

 private:
#ifdef SEMCEP_TSAN
  static void release(char& point) { __tsan_release(&point); }
  static void acquire(char& point) { __tsan_acquire(&point); }
#else
  static void release(char& /*point*/) {}
  static void acquire(char& /*point*/) {}
#endif

  char start_ = 0;
  char end_ = 0;
};

struct Threads::Arena : tbb::task_arena {
  using task_arena::task_arena;
};
struct Threads::Task::Group : tbb::task_group {
  Handover handover;
  std::function<void()> work;  // not in TBB's task, which is made after the hand-out
};

Threads::Threads(std::size_t wanted)
    : size_(wanted <= 1 ? 1 : std::min<std::size_t>(wanted, tbb::info::default_concurrency())) {
  if (size_ > 1) arena_ = std::make_shared<Arena>(static_cast<int>(size_));
}

std::size_t Threads::current() { return tbb::this_task_arena::current_thread_index(); }

void Threads::run_each(std::size_t count, const std::function<void(std::size_t)>& work) const {
  if (!arena_ || count < 2) {
    for (std::size_t number = 0; number < count; ++number) work(number);
    return;
  }
  Handover handover;
  handover.hand_out();
  arena_->execute([&] {
    tbb::task_group group;
    for (std::size_t number = 1; number < count; ++number)
      group.run([&, number] { handover.run([&] { work(number); }); });
    handover.take_back([&] { group.run_and_wait([&] { work(0); }); });
  });
}

Threads::Task::Task() = default;
Threads::Task::~Task() = default;

void Threads::Task::start(const Threads& threads, std::function<void()> work) {
  if (!group_) group_ = std::make_unique<Group>();
  threads_ = &threads;
  Group& group = *group_;
  group.work = std::move(work);
  group.handover.hand_out();
  threads.arena_->execute([&] { group.run([&group] { group.handover.run(group.work); }); });
}

bool Threads::Task::finish() {
  if (threads_ == nullptr) return false;
  std::exchange(threads_, nullptr)->arena_->execute([&] {
    group_->handover.take_back([&] { group_->wait(); });
  });
  return true;
}

}  // namespace semcep::connectors
