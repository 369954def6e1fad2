#include "connectors/threads.h"

#include <algorithm>
#include <utility>

#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

namespace semcep::connectors {

struct Threads::Arena : tbb::task_arena {
  using task_arena::task_arena;
};
struct Threads::Task::Group : tbb::task_group {};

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
  arena_->execute([&] {
    tbb::task_group group;
    for (std::size_t number = 1; number < count; ++number) group.run([&work, number] { work(number); });
    group.run_and_wait([&] { work(0); });
  });
}

Threads::Task::Task() = default;
Threads::Task::~Task() = default;

void Threads::Task::start(const Threads& threads, std::function<void()> work) {
  if (!group_) group_ = std::make_unique<Group>();
  threads_ = &threads;
  threads.arena_->execute([&] { group_->run(std::move(work)); });
}

bool Threads::Task::finish() {
  if (threads_ == nullptr) return false;
  std::exchange(threads_, nullptr)->arena_->execute([&] { group_->wait(); });
  return true;
}

}  // namespace semcep::connectors
