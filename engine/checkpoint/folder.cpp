#include "engine/checkpoint/folder.h"

#include <algorithm>
#include <random>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include "model/diagnostic.h"
#include "model/lexical.h"

namespace semcep::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "checkpoint-";
constexpr std::size_t kIdentityLength = 16;

}  // namespace

CheckpointFolder::CheckpointFolder(const std::string& path)
    : path_(path), folder_(path, "checkpoints", false) {
  if (!folder_.hold())
    throw model::DataError("another run keeps its checkpoints in " + path, "stop it, or name another folder");
}

fs::path CheckpointFolder::path_of(std::uint64_t number) const {
  return path_ / fmt::format("{}{:012}", kPrefix, number);
}

std::vector<std::uint64_t> CheckpointFolder::numbers() const {
  std::vector<std::uint64_t> found;
  std::error_code error;
  for (const fs::path& file : fs::directory_iterator(path_, error)) {
    const std::string name = file.filename();
    const auto number =
        name.starts_with(kPrefix) ? model::parse_integer(name.substr(kPrefix.size())) : std::nullopt;
    if (number && *number > 0 && file == path_of(*number)) found.push_back(*number);
  }
  folder_.check(error, path_);
  std::ranges::sort(found, std::greater());
  return found;
}

std::string CheckpointFolder::identity() const {
  const fs::path path = path_ / "identity";
  if (std::error_code unknown; !fs::exists(path, unknown)) {
    std::random_device random;
    folder_.replace(path, fmt::format("{:016x}\n", std::uint64_t{random()} << 32 | random()));
  }
  return HeldFolder::read(path).substr(0, kIdentityLength);
}

std::optional<Checkpoint> CheckpointFolder::read(const std::function<bool(const Checkpoint&)>& fits,
                                                 const std::function<void(const std::string&)>& notify) {
  const std::vector<std::uint64_t> all = numbers();
  if (!all.empty()) newest_ = all.front();
  for (const std::uint64_t number : all) {
    std::optional<Checkpoint> checkpoint =
        Checkpoint::decoded(HeldFolder::read(path_of(number)), path_of(number));
    if (checkpoint && fits(*checkpoint)) {
      current_ = number;
      return checkpoint;
    }
    if (!checkpoint && notify)
      notify(path_of(number).string() + ": warning: this checkpoint is damaged, and is passed over");
  }
  // What comes before the very first is the start.
  if (all.empty() || (all.size() == 1 && newest_ == 1)) {
    if (!all.empty()) unlink(path_of(std::exchange(newest_, 0)).c_str());
    return std::nullopt;
  }
  throw model::DataError("no checkpoint in " + path_.string() + " can be resumed",
                         "restore the folder from a copy; or move it and the output away to start afresh");
}

bool CheckpointFolder::write(const Checkpoint& checkpoint) {
  const std::string bytes = checkpoint.encoded();
  if (!checksum_.empty() && bytes.ends_with(checksum_)) return false;
  folder_.replace(path_of(++newest_), bytes);
  for (const std::uint64_t number : numbers()) {
    if (number != newest_ && number != current_) unlink(path_of(number).c_str());
  }
  current_ = newest_;
  checksum_ = bytes.substr(bytes.size() - Checkpoint::kChecksumLength);
  return true;
}

}  // namespace semcep::engine
