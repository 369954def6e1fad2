// A file is the line `semcep checkpoint`, then its version, the number of its parts and each part's name and
// bytes as model::StateWriter spells them, and last the XXH3 hash of all that, in 16 hexadecimal digits.
#include "engine/checkpoint/folder.h"

#include <algorithm>
#include <random>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include "model/diagnostic.h"
#include "model/lexical.h"
#include "model/state.h"

namespace semcep::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kVersion = 1;
constexpr std::string_view kOpening = "semcep checkpoint\n";
constexpr std::string_view kPrefix = "checkpoint-";
constexpr std::size_t kChecksumLength = 16;

std::uint64_t checksum_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }
std::string hexadecimal(std::uint64_t number) { return fmt::format("{:016x}", number); }

std::string encoded(const Checkpoint& checkpoint) {
  model::StateWriter out;
  out.number(kVersion);
  out.number(checkpoint.parts.size());
  for (const auto& [name, bytes] : checkpoint.parts) {
    out.text(name);
    out.text(bytes);
  }
  return out.take().insert(0, kOpening);
}

// None if it is damaged.
std::optional<Checkpoint> decoded(std::string_view bytes, const fs::path& path) {
  if (bytes.size() < kOpening.size() + kChecksumLength || !bytes.starts_with(kOpening)) return std::nullopt;
  const std::string_view body = bytes.substr(0, bytes.size() - kChecksumLength);
  if (!bytes.ends_with(hexadecimal(checksum_of(body)))) return std::nullopt;
  model::StateReader in(body.substr(kOpening.size()));
  if (const std::uint64_t version = in.number(); version > kVersion) {
    throw model::DataError(fmt::format("{} has format {}, and this semcep reads up to format {}",
                                       path.string(), version, kVersion),
                           "go on with the semcep that wrote it, or a newer one");
  }
  Checkpoint checkpoint;
  for (std::size_t left = in.number(); left > 0; --left) {
    const std::string name(in.text());
    checkpoint.parts[name] = in.text();
  }
  return checkpoint;
}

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
    folder_.replace(path, hexadecimal(std::uint64_t{random()} << 32 | random()) + "\n");
  }
  return HeldFolder::read(path).substr(0, kChecksumLength);
}

std::optional<Checkpoint> CheckpointFolder::read(const std::function<bool(const Checkpoint&)>& fits,
                                                 const std::function<void(const std::string&)>& notify) {
  const std::vector<std::uint64_t> all = numbers();
  if (!all.empty()) newest_ = all.front();
  for (const std::uint64_t number : all) {
    std::optional<Checkpoint> checkpoint = decoded(HeldFolder::read(path_of(number)), path_of(number));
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
  std::string bytes = encoded(checkpoint);
  const std::uint64_t checksum = checksum_of(bytes);
  if (checksum == checksum_) return false;
  folder_.replace(path_of(++newest_), bytes += hexadecimal(checksum));
  for (const std::uint64_t number : numbers()) {
    if (number != newest_ && number != current_) unlink(path_of(number).c_str());
  }
  current_ = newest_;
  checksum_ = checksum;
  return true;
}

}  // namespace semcep::engine
