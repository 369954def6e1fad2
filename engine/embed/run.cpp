#include "engine/embed/errors.h"
#include "engine/embed/match_sink.h"
#include "engine/embed/program.h"
#include "engine/session.h"

namespace semcep {
inline namespace v1 {

Stats run(const Program& program, const std::vector<std::string>& inputs, const MatchHandler& on_match,
          const Options& options) {
  engine::RunOptions running = Program::Implementation::of(program).options_for(options);
  running.inputs = inputs;
  engine::Session::Hooks hooks;
  hooks.open_sink = [&](std::vector<model::ResultSchema> schemas, const connectors::SinkOptions& /*unused*/,
                        const model::TermTable& terms) {
    return std::make_unique<engine::MatchSink>(program, std::move(schemas), terms, on_match);
  };
  engine::RunStats stats;
  engine::with_public_errors([&] {
    try {
      engine::Session session(running, hooks);
      session.run();
      session.replay().count(stats);
    } catch (const model::Stopped&) {
      return;  // before it had begun
    }
  });
  return engine::public_stats(stats);
}

}  // namespace v1
}  // namespace semcep
