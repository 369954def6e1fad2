#include "engine/run.h"

#include <chrono>

#include "engine/session.h"

namespace semcep::engine {

void run(const RunOptions& options, RunStats& stats) {
  const auto started = std::chrono::steady_clock::now();
  std::optional<Session> session;
  const auto count = [&] {
    if (session) session->replay().count(stats);
    stats.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  };
  try {
    session.emplace(options).run();
  } catch (const model::Stopped&) {
    // The user did not wait for the knowledge, or for the inputs to be put in order.
  } catch (...) {
    count();
    throw;
  }
  count();
}

}  // namespace semcep::engine
