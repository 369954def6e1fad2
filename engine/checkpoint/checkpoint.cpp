// The bytes are the line `semcep checkpoint`, then the version, the number of parts and each part's name and
// bytes as model::StateWriter spells them, and last the XXH3 hash of all that, in 16 hexadecimal digits.
#include "engine/checkpoint/checkpoint.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "model/diagnostic.h"
#include "model/state.h"

namespace semcep::engine {
namespace {

constexpr std::uint64_t kVersion = 1;
constexpr std::string_view kOpening = "semcep checkpoint\n";

std::string checksum_of(std::string_view bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

}  // namespace

std::string Checkpoint::encoded() const {
  model::StateWriter out;
  out.number(kVersion);
  out.number(parts.size());
  for (const auto& [name, bytes] : parts) {
    out.text(name);
    out.text(bytes);
  }
  std::string bytes = out.take();
  bytes.insert(0, kOpening);
  bytes += checksum_of(bytes);
  return bytes;
}

std::optional<Checkpoint> Checkpoint::decoded(std::string_view bytes, const std::string& name) {
  if (bytes.size() < kOpening.size() + kChecksumLength || !bytes.starts_with(kOpening)) return std::nullopt;
  const std::string_view body = bytes.substr(0, bytes.size() - kChecksumLength);
  if (!bytes.ends_with(checksum_of(body))) return std::nullopt;
  model::StateReader in(body.substr(kOpening.size()));
  if (const std::uint64_t version = in.number(); version > kVersion) {
    throw model::DataError(
        fmt::format("{} has format {}, and this semcep reads up to format {}", name, version, kVersion),
        "go on with the semcep that wrote it, or a newer one");
  }
  Checkpoint checkpoint;
  for (std::size_t left = in.number(); left > 0; --left) {
    const std::string part(in.text());
    checkpoint.parts[part] = in.text();
  }
  return checkpoint;
}

Checkpoint Checkpoint::from_state(std::string_view bytes) {
  std::optional<Checkpoint> checkpoint = decoded(bytes, "the saved state");
  if (!checkpoint) model::StateReader::fail();
  return std::move(*checkpoint);
}

}  // namespace semcep::engine
