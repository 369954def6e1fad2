#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "engine/checkpoint/checkpoint.h"
#include "engine/checkpoint/held_folder.h"

namespace semcep::engine {

// The files `checkpoint-N` of one run: the newest, and the one before it. Failures throw model::DataError.
class CheckpointFolder {
 public:
  // Makes the folder if need be, and holds it against other runs.
  explicit CheckpointFolder(const std::string& path);

  // Random, and the same for as long as the folder lasts.
  [[nodiscard]] std::string identity() const;

  // The newest that is whole and `fits`; none at the first start. `notify` is told of each that is damaged.
  std::optional<Checkpoint> read(const std::function<bool(const Checkpoint&)>& fits,
                                 const std::function<void(const std::string&)>& notify);

  // It is on disk when this returns. False if it says the same as the last, and so was not written.
  bool write(const Checkpoint& checkpoint);

 private:
  [[nodiscard]] std::filesystem::path path_of(std::uint64_t number) const;
  [[nodiscard]] std::vector<std::uint64_t> numbers() const;  // the newest first

  std::filesystem::path path_;
  HeldFolder folder_;
  std::uint64_t newest_ = 0;   // of all, even damaged ones
  std::uint64_t current_ = 0;  // the one that was read or written last
  std::string checksum_;       // of the one that was written last
};

}  // namespace semcep::engine
