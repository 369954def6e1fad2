// A transport brings the messages of one URL. It knows nothing of formats or of event time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/url.h"
#include "model/time.h"

namespace semcep::connectors {

class Decoder;

struct Message {
  static constexpr std::size_t kShownIfTooLong = 1000;

  std::string_view payload;  // whole records, one or more
  std::string_view topic;
  std::string_view key;
  std::uint64_t number = 0;  // where it stands in its partition, as rejects name it: an offset or a line
  model::Time arrival = 0;   // by the wall clock; the same if it is read again, where the source can tell
  bool is_too_long = false;  // then the payload is at most its start
};

struct TransportOptions {
  std::string position;  // what `position` gave for the checkpoint that is resumed; empty at the first start
  std::string
      folder;  // one of its own that lasts between runs, and may not exist yet; empty without checkpoints
  // Any thread may call these.
  std::function<void(const std::string&)> notify;
  std::function<void()> wake;  // there is something new to take
};

// It connects in the background, and again with back-off whenever the connection is lost. It holds a bounded
// amount, and then pushes back. Use it from one thread. A failure that trying again cannot mend, such as a
// wrong password, throws model::DataError from `take`.
class Transport {
 public:
  virtual ~Transport() = default;

  // Each has an order of its own. There are none until they are known, and more may come.
  [[nodiscard]] virtual std::size_t partitions() { return 1; }
  // The same in every run. It is empty where there is only ever one.
  [[nodiscard]] virtual std::string name_of(std::size_t /*partition*/) const { return {}; }

  // True if each message is a line of one text, without its end.
  [[nodiscard]] virtual bool gives_lines() const { return false; }

  // Null unless the source is another node, whose messages are in a format of their own. They are in order
  // and tell the clock, so neither a delay nor silence applies to them.
  [[nodiscard]] virtual Decoder* own_decoder() { return nullptr; }

  // Replaces `messages` with at most `most` next ones, and never waits. They are valid until the next `take`.
  virtual void take(std::size_t partition, std::size_t most, std::vector<Message>& messages) = 0;
  // True if it is connected and has no backlog, so that having nothing to take means that the source is
  // silent.
  [[nodiscard]] virtual bool is_caught_up(std::size_t partition) = 0;
  // True once the source has said that nothing more will come, and all has been taken.
  [[nodiscard]] virtual bool has_ended() { return false; }

  // Where to go on after all that has been taken.
  [[nodiscard]] virtual std::string position() = 0;
  // The latest `position` is in a checkpoint now. The one before it may still be resumed, but no earlier one.
  virtual void commit() {}
};

using TransportFactory = std::function<std::unique_ptr<Transport>(const Url&, TransportOptions)>;

// By the URL's scheme. Throws model::UsageError for an unknown one or a wrong option.
std::unique_ptr<Transport> open_transport(const Url& url, TransportOptions options);

}  // namespace semcep::connectors
