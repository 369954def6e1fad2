#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "engine/run.h"

namespace semcep::engine::shard {

// The part of a branch that comes after the shuffle: it puts the events of some key groups in order, and
// detects.
class Shard {
 public:
  using States = std::map<std::size_t, std::string>;  // by key group
  // `output` numbers the emitted statements in the program's order.
  using Report = std::function<void(std::size_t output, model::Time time, std::string_view json)>;

  // `options` and `key_groups` are the Router's. `states` may come from any shards of one checkpoint.
  Shard(const RunOptions& options, std::size_t key_groups, const States& states, Report report);
  ~Shard();

  // Holds what a Router sent. Events before the time that it has advanced to are late, and are rejected as
  // there.
  void take(std::size_t key_group, std::string_view records);
  // Promises that no event before `time` will come, and detects those that are before it.
  void advance(model::Time time);
  // The input has ended, and `newest` is the latest time that any Router has returned.
  void finish(model::Time newest);

  // A state for each key group in [first, last] that needs one. Later versions can read them.
  [[nodiscard]] States save(std::size_t first, std::size_t last);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace semcep::engine::shard
