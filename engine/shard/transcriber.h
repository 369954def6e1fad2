#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/run.h"
#include "engine/shard/file_pieces.h"

namespace semcep::engine::shard {

// Turns the messages and files of one stream into records. It opens no knowledge.
class Transcriber {
 public:
  struct Source {
    std::string_view name;    // of its partition
    std::uint64_t line = 0;   // of the message's start, for rejects
    std::uint64_t rank = 0;   // of its events; no other message of the stream has it
    model::Time arrival = 0;  // the time of events that have none
    std::string_view topic;
    std::string_view key;
  };
  struct Transcript {
    std::string_view records;           // valid until the next call
    model::Time newest = model::kDawn;  // of its events and heartbeats
  };

  // Bad records go to `options.on_reject`, if `skip_rejects` is set. Else they throw model::DataError.
  Transcriber(const RunOptions& options, const std::string& stream);
  ~Transcriber();

  // `message` is whole records of JSON, CSV or TriG, 16 MiB at most. Its header and spellings hold for no
  // other message, as they could not after a restart.
  Transcript transcribe(std::string_view message, const Source& source);
  // The piece at `place`, which is moved on. A file of RDF is one piece.
  Transcript transcribe(const File& file, FilePlace& place, const ReadBytes& read);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace semcep::engine::shard
