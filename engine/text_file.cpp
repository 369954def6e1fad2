#include "engine/text_file.h"

#include <array>

#include <fmt/format.h>

#include "model/byte_reader.h"
#include "model/diagnostic.h"

namespace semcep::engine {
namespace {

constexpr std::size_t kLargestFile = std::size_t{256} << 20;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

std::string read_text_file(const std::string& path, std::string_view what) {
  std::string text;
  std::array<char, 4096> buffer{};
  try {
    const auto reader = model::open_bytes(path);
    while (const std::size_t size = reader->read(buffer.data(), buffer.size())) {
      text.append(buffer.data(), size);
      if (text.size() > kLargestFile)
        throw model::UsageError(fmt::format("{}: this is too large for {}", path, what));
    }
  } catch (const model::DataError& error) {
    throw model::UsageError(error.what());
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

}  // namespace semcep::engine
