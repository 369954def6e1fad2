// What a service keeps between its runs:
//
//   format                          the line `semcep service 1`
//   programs/NAME/revision.json     what was deployed; a program from the command line has none
//   programs/NAME/checkpoints/      as `run --checkpoint` keeps them
//   programs/NAME/posted/STREAM/    a journal of posted events; the stream's name is percent-encoded
//   programs/NAME/published/STREAM/ the log of a stream that other nodes may read
//   removed/                        a program's folder while it is being deleted
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include "engine/checkpoint/held_folder.h"
#include "engine/service/definition.h"

namespace semcep::engine::service {

// Failures throw model::DataError. Threads may work on different programs at once.
class StateFolder {
 public:
  // Makes the folder if need be, and holds it against other services.
  explicit StateFolder(const std::string& path);

  // The names of those that have a revision.
  [[nodiscard]] std::vector<std::string> programs() const;
  [[nodiscard]] Revision read(const std::string& program) const;
  // It is on disk when this returns.
  void write(const std::string& program, const Revision& revision) const;
  void remove(const std::string& program);

  [[nodiscard]] bool has_folder(const std::string& program) const;
  [[nodiscard]] std::string checkpoints(const std::string& program) const;
  [[nodiscard]] std::filesystem::path posted(const std::string& program) const;
  [[nodiscard]] std::filesystem::path published(const std::string& program) const;

 private:
  [[nodiscard]] std::filesystem::path folder_of(const std::string& program) const;

  std::filesystem::path path_;
  HeldFolder folder_;
  std::mutex removing_;
};

}  // namespace semcep::engine::service
