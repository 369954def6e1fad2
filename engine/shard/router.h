#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "engine/run.h"

namespace semcep::engine::shard {

// The part of a branch that comes before the shuffle: it enriches events, drops those that no step can take,
// and sorts the rest into key groups. It has no state but caches, so any number may run, on events in any
// order.
class Router {
 public:
  using Send = std::function<void(std::size_t key_group, std::string_view records)>;

  // `options.emit` are the statements of one branch. One without a key has all its events in key group 0.
  // Bad records go to `options.on_reject`, if `skip_rejects` is set. Else they throw model::DataError.
  Router(const RunOptions& options, std::size_t key_groups);
  ~Router();

  // Calls `send` at most once for each key group. Events before `watermark` are late, which makes them bad.
  // Returns the newest time of a good event, dropped or not; model::kDawn if there is none.
  model::Time route(std::string_view records, model::Time watermark, const Send& send);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace semcep::engine::shard
