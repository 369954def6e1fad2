#include "connectors/network/digest.h"

#include <array>
#include <filesystem>
#include <memory>

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "connectors/descriptor.h"

namespace semcep::connectors {
namespace {

using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

std::string digits_of(const Digest& digest) { return fmt::format("{:02x}", fmt::join(digest, "")); }

}  // namespace

std::string digest_of_file(const std::string& path) {
  constexpr std::size_t kChunk = std::size_t{1} << 20;
  if (std::error_code unknown; path == "-" || !std::filesystem::is_regular_file(path, unknown)) return {};
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!file || !context || EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) != 1) return {};
  std::string chunk;
  for (std::size_t offset = 0; offset == 0 || !chunk.empty(); offset += kChunk) {
    if (!file.read_at(offset, kChunk, chunk)) return {};
    EVP_DigestUpdate(context.get(), chunk.data(), chunk.size());
  }
  Digest digest{};
  return EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) == 1 ? digits_of(digest) : "";
}

std::string seal_of(std::string_view bytes, std::string_view secret) {
  Digest digest{};
  const auto* const data = reinterpret_cast<const unsigned char*>(bytes.data());
  if (HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()), data, bytes.size(), digest.data(),
           nullptr) == nullptr)
    throw std::bad_alloc();
  return digits_of(digest);
}

bool has_seal(std::string_view bytes, std::string_view secret, std::string_view seal) {
  const std::string right = seal_of(bytes, secret);
  return seal.size() == right.size() && CRYPTO_memcmp(seal.data(), right.data(), right.size()) == 0;
}

}  // namespace semcep::connectors
