#pragma once

#include "connectors/live/decoder.h"
#include "engine/federation/remote_stage.h"
#include "engine/federation/subscriber.h"

namespace semcep::engine::federation {

// Another node's stream as a live source. Its position is a Bookmark, so it needs no journal.
class Link final : public connectors::Transport, connectors::Decoder {
 public:
  // Where the rows of one pushed producer go.
  struct Route {
    RemoteStage* stage = nullptr;
    std::size_t output = 0;
    const model::ResultSchema* schema = nullptr;
  };

  // `routes` are by pushed producer. It borrows `terms`, and what they point to.
  Link(Subscriber::Plan plan, std::vector<Route> routes, bool has_graphs,
       const connectors::TransportOptions& options, model::TermTable& terms);

  // What is to be pushed from now on, the most first. Nothing is read before the first call.
  void offer(std::vector<Push> offers);

  [[nodiscard]] connectors::Decoder* own_decoder() override { return this; }
  void take(std::size_t partition, std::size_t most, std::vector<connectors::Message>& messages) override;
  [[nodiscard]] bool is_caught_up(std::size_t partition) override;
  [[nodiscard]] std::string position() override { return encode(mailbox_.taken()); }

 private:
  void decode(std::span<const connectors::Message> messages, connectors::Precedent& precedent,
              const connectors::TakeChunk& take) override;
  [[nodiscard]] std::size_t waiting() const override;
  [[nodiscard]] Portion portion_in(const connectors::Message& message) const;

  std::string shown_;
  model::Schema schema_;
  std::vector<Route> routes_;
  bool has_graphs_;
  model::TermTable& terms_;
  std::deque<Frame> lent_;
  bool has_clock_ = false;
  Mailbox mailbox_;
  Subscriber subscriber_;
};

}  // namespace semcep::engine::federation
