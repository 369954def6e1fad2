// An outlet takes matches to one URL. It knows nothing of formats.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "connectors/url.h"
#include "model/time.h"

namespace semcep::connectors {

struct Delivery {
  std::string_view json;   // one object, which starts with its "@id"; no line break
  std::string_view id;     // the same whenever this match is found again
  std::string_view event;  // the statement's name
  model::Time time = 0;
};

struct OutletOptions {
  std::string identity;  // of the folder of checkpoints, and the same in all its runs; empty without one
  std::function<void(const std::string&)> notify;  // any thread may call it
  const std::atomic<bool>* stop = nullptr;
};

// It connects in the background, and again with back-off. Use it from one thread. A failure that trying again
// cannot mend throws model::DataError. Once `stop` is set, a wait that lasts a few seconds more throws
// model::Stopped.
class Outlet {
 public:
  virtual ~Outlet() = default;

  // Deliveries keep their order. It waits while too many are under way.
  virtual void send(const Delivery& delivery) = 0;
  // Holds nothing back for batching any longer. It does not wait.
  virtual void flush() {}
  // Waits until the destination has confirmed all that was sent.
  virtual void confirm() = 0;

  // These are for a destination with transactions, which shows nothing until it is committed.
  // `total` counts the matches of all runs under this identity. It is called once before the first `send`.
  virtual void commit(std::uint64_t /*total*/) {}
  // The last total that was committed, if that is known. It is asked once, first, and may wait.
  [[nodiscard]] virtual std::optional<std::uint64_t> committed() { return std::nullopt; }
};

// By the URL's scheme. Throws model::UsageError for an unknown one or a wrong option.
std::unique_ptr<Outlet> open_outlet(const Url& url, OutletOptions options);

}  // namespace semcep::connectors
