#include "engine/memory.h"

#include <algorithm>
#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

namespace semcep::engine {
namespace {

std::size_t available_memory() {
  auto available = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::size_t limit = 0; std::ifstream(path) >> limit) available = std::min(available, limit);
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      available = std::min<std::size_t>(available, limit.rlim_cur);
  }
  return available;
}

}  // namespace

std::size_t default_max_memory() {
  static const std::size_t half = available_memory() / 2;
  return half;
}

}  // namespace semcep::engine
