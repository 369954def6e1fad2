#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/run.h"

namespace semcep::engine::shard {

// Turns the messages of one stream into records. It opens no knowledge.
class Transcriber {
 public:
  struct Source {
    std::string_view name;    // of a file or a partition; each has its own CSV header and spellings
    std::uint64_t line = 0;   // of the message's start, for rejects
    std::uint64_t rank = 0;   // of its events; no other message of the stream has it
    model::Time arrival = 0;  // the time of events that have none
    std::string_view topic;
    std::string_view key;
    // Its header and spellings hold for no other message, as they could not after a restart.
    bool stands_alone = false;
  };
  struct Transcript {
    std::string_view records;  // valid until the next call
    std::size_t events = 0;
    model::Time newest = model::kDawn;  // of its events and heartbeats
  };

  // Bad records go to `options.on_reject`, if `skip_rejects` is set. Else they throw model::DataError.
  Transcriber(const RunOptions& options, const std::string& stream);
  ~Transcriber();

  // `message` is whole records of JSON, CSV or TriG, 16 MiB at most.
  Transcript transcribe(std::string_view message, const Source& source);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace semcep::engine::shard
