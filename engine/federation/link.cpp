#include "engine/federation/link.h"

#include <algorithm>

#include "model/diagnostic.h"
#include "model/graph_number.h"
#include "model/packed_graph.h"

namespace semcep::engine::federation {
namespace {

constexpr std::size_t kBytesAtOnce = std::size_t{64} << 10;

}  // namespace

Link::Link(Subscriber::Plan plan, std::vector<Route> routes, bool has_graphs,
           const connectors::TransportOptions& options, model::TermTable& terms)
    : shown_(plan.url.shown),
      schema_(plan.schema),
      routes_(std::move(routes)),
      has_graphs_(has_graphs),
      terms_(terms),
      mailbox_(options.position.empty() ? Bookmark() : decode_bookmark(options.position), !routes_.empty()),
      subscriber_(std::move(plan), mailbox_, options) {}

void Link::offer(std::vector<Push> offers) {
  mailbox_.offer(std::move(offers));
  subscriber_.nudge();
}

void Link::take(std::size_t /*partition*/, std::size_t most, std::vector<connectors::Message>& messages) {
  messages.clear();
  lent_.clear();
  const bool was_full = !mailbox_.has_room();
  for (std::size_t bytes = 0; messages.size() < most && bytes < kBytesAtOnce;) {
    std::optional<Frame> frame = mailbox_.take();
    if (!frame) break;
    messages.push_back({.payload = lent_.emplace_back(std::move(*frame)).body});
    bytes += messages.back().payload.size();
  }
  if (was_full) subscriber_.nudge();
  if (messages.empty()) subscriber_.check();
}

// A source that has been silent from the start is not waited for, and its first events may then be rejects.
// Pushed statements would have seen those.
bool Link::is_caught_up(std::size_t /*partition*/) {
  return (has_clock_ || routes_.empty()) && mailbox_.is_caught_up();
}

std::size_t Link::waiting() const {
  std::size_t rows = 0;
  for (const Route& route : routes_) rows += route.output == 0 ? route.stage->waiting() : 0;
  return rows;
}

Portion Link::portion_in(const connectors::Message& message) const {
  try {
    Portion portion = decode_portion(message.payload, schema_, terms_);
    for (const RemoteRow& row : portion.rows) {
      if (row.producer >= routes_.size() || !row.fits(*routes_[row.producer].schema))
        model::StateReader::fail();
    }
    const auto is_text = [](model::Value value) { return value.kind() == model::Kind::kString; };
    for (const std::size_t column : {model::kShapeColumn, model::kVaryingTermsColumn}) {
      if (has_graphs_ && !std::ranges::all_of(portion.events.columns[column], is_text))
        model::StateReader::fail();
    }
    return portion;
  } catch (const model::DataError&) {
    throw model::DataError(shown_ + ": the node sent something that cannot be read");
  }
}

void Link::decode(std::span<const connectors::Message> messages, connectors::Precedent& precedent,
                  const connectors::TakeChunk& take) {
  for (const connectors::Message& message : messages) {
    Portion portion = portion_in(message);
    for (RemoteRow& row : portion.rows) {
      const Route& route = routes_[row.producer];
      row.producer = route.output;
      route.stage->add(std::move(row));
    }
    connectors::Chunk chunk;
    chunk.events = std::move(portion.events);
    chunk.extents.resize(chunk.events.size());
    // The graphs of another source may have the same numbers, and so the same blank nodes.
    if (has_graphs_ && routes_.empty()) {
      for (model::Value& terms : chunk.events.columns[model::kVaryingTermsColumn])
        terms = terms_.string(model::renumbered(terms_.text(terms), precedent.next_graph++));
    }
    if (const model::Time clock = chunk.events.clock; clock != model::kDawn) {
      has_clock_ = true;
      connectors::append_remark(chunk, {.kind = connectors::Remark::Kind::kHeartbeat}, 0, {});
      chunk.interruptions.back().time = clock;
    }
    take(chunk);
  }
}

}  // namespace semcep::engine::federation
