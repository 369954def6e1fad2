#include "engine/service/posting.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "connectors/live/check_payload.h"

namespace semcep::engine::service {
namespace {

using Kind = Refusal::Kind;

struct Target {
  std::string program;
  std::shared_ptr<const Inlet> inlet;
  bool has_failed = false;
};

std::vector<Target> targets_of(std::span<const std::shared_ptr<Deployment>> programs,
                               const std::string& stream) {
  std::vector<Target> targets;
  std::vector<std::string> others;
  for (const std::shared_ptr<Deployment>& program : programs) {
    const Deployment::Status status = program->status();
    for (const Inlet& inlet : status.inlets->all()) {
      if (inlet.goes_by(stream)) {
        targets.push_back({program->name(), {status.inlets, &inlet}, status.state == State::kFailed});
      } else if (std::ranges::count(others, inlet.schema.name) == 0) {
        others.push_back(inlet.schema.name);
      }
    }
  }
  if (targets.empty()) {
    throw Refusal(Kind::kUnknown, "there is no stream '" + model::printable(stream) + "' to post to",
                  hint_for_name(stream, others, "the streams"));
  }
  if (std::ranges::any_of(targets, [](const Target& target) { return !target.inlet->queue; }))
    throw Refusal(Kind::kConflict,
                  "the stream '" + model::printable(stream) + "' is fed by a connector, and takes no posts");
  return targets;
}

// Where the first bad record starts. Its text may have lost its line breaks, and may be part of a good record
// too, so lines that hold nothing else go first.
std::optional<std::uint64_t> line_of(std::string_view record, std::string_view payload) {
  const auto flat = [](std::string_view text) {
    std::string line(text);
    std::ranges::replace(line, '\n', ' ');
    return line;
  };
  const std::string text = flat(payload);
  const std::string wanted = flat(model::trimmed(record));
  const auto line_at = [&](std::size_t at) { return 1 + std::ranges::count(payload.substr(0, at), '\n'); };
  for (std::size_t begin = 0, end = 0; begin < payload.size(); begin = end + 1) {
    end = std::min(payload.find('\n', begin), payload.size());
    if (model::trimmed(payload.substr(begin, end - begin)) == wanted) return line_at(begin);
  }
  const auto* const found =
      static_cast<const char*>(memmem(text.data(), text.size(), wanted.data(), wanted.size()));
  if (found == nullptr) return std::nullopt;
  return line_at(found - text.data());
}

// Returns the number of its events.
std::uint64_t check(const Target& target, std::string_view payload, model::Time latest) {
  const connectors::PayloadCheck found = connectors::check_payload(
      {.schema = &target.inlet->schema, .graphs = target.inlet->graphs}, payload, latest);
  if (found.rejects.empty()) {
    if (found.events + found.heartbeats == 0) throw Refusal(Kind::kUnfit, "the body holds no event");
    return found.events;
  }
  const model::Reject& reject = found.rejects.front();
  const std::optional<std::uint64_t> line = line_of(reject.record, payload);
  const std::string place = line ? fmt::format("line {}", *line) : fmt::format("record {}", reject.line);
  Refusal refusal(Kind::kUnfit, fmt::format("{}, for '{}': {}", place, target.program, reject.reason),
                  reject.hint);
  refusal.line = line;
  throw Refusal(refusal);
}

// A failed program gets what it has room for, to catch up on once it is mended. It holds up no other.
void append(std::vector<Target>& targets, std::string_view payload, Receipt& receipt) {
  std::erase_if(targets, [](const Target& target) { return target.inlet->queue->is_retired; });
  if (targets.empty()) throw Refusal(Kind::kStopping, "the stream is being closed");
  std::erase_if(targets, [&](const Target& target) {
    if (target.inlet->queue->journal.wait_for_room({})) return false;
    if (!target.has_failed)
      throw Refusal(Kind::kFull, "the queue of '" + target.program + "' is full",
                    "send the same again in a moment");
    receipt.skipped.push_back(target.program);
    return true;
  });
  if (targets.empty())
    throw Refusal(Kind::kFull, "'" + receipt.skipped.front() + "' has failed, and its queue is full");
  const connectors::Message message{.payload = payload};
  for (const Target& target : targets) {
    target.inlet->queue->journal.append({&message, 1});
    receipt.programs.push_back(target.program);
  }
}

}  // namespace

Receipt post_events(std::span<const std::shared_ptr<Deployment>> programs, const std::string& stream,
                    std::string_view payload, Commons& commons) {
  std::vector<Target> targets = targets_of(programs, stream);
  const model::Duration ahead =
      commons.setup.options().run.max_ahead.value_or(connectors::LiveOptions().max_ahead);
  Receipt receipt;
  for (const Target& target : targets)
    receipt.events = check(target, payload, model::shifted(wall_clock(), ahead));
  {
    const std::lock_guard lock(commons.posting);
    append(targets, payload, receipt);
  }
  for (const Target& target : targets) target.inlet->queue->journal.sync();
  return receipt;
}

}  // namespace semcep::engine::service
