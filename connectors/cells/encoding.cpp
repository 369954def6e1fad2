#include "connectors/cells/encoding.h"

#include <algorithm>
#include <array>

#include <simdjson.h>

#include "model/diagnostic.h"
#include "model/unicode.h"

namespace semcep::connectors {
namespace {

// The bytes 0x80 to 0x9F, where Windows-1252 differs from Latin-1.
constexpr std::u16string_view kWindowsLetters = u"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";
static_assert(kWindowsLetters.size() == 32);

class TextDecoder final : public model::ByteReader {
 public:
  TextDecoder(std::unique_ptr<ByteReader> bytes, std::string name)
      : bytes_(std::move(bytes)), name_(std::move(name)) {}

  std::size_t read(char* out, std::size_t size) override {
    if (encoding_ == Encoding::kUnknown) recognise();
    while (decoded_.empty()) {
      if (encoding_ == Encoding::kBytes) return bytes_->read(out, size);
      if (!fetch()) {
        if (!raw_.empty()) throw model::DataError(name_ + ": the UTF-16 text is cut short");
        return 0;
      }
      decode_utf16();
    }
    const std::size_t count = decoded_.copy(out, size);
    decoded_.erase(0, count);
    return count;
  }

  [[nodiscard]] bool ready() const override { return !decoded_.empty() || bytes_->ready(); }
  [[nodiscard]] std::uint64_t consumed() const override { return bytes_->consumed(); }
  [[nodiscard]] std::optional<std::uint64_t> total() const override { return bytes_->total(); }

 private:
  enum class Encoding : std::uint8_t { kUnknown, kBytes, kLittleEndian, kBigEndian };

  bool fetch() {
    std::array<char, 16384> block;
    const std::size_t count = bytes_->read(block.data(), block.size());
    raw_.append(block.data(), count);
    return count != 0;
  }

  void recognise() {
    const auto undecided = [this] {
      return raw_.empty() || raw_ == "\xEF\xBB" ||
             (raw_.size() == 1 && static_cast<signed char>(raw_[0]) <= 0);
    };
    while (undecided() && fetch()) {
    }
    const bool marked = raw_.starts_with("\xFF\xFE") || raw_.starts_with("\xFE\xFF");
    if (marked || (raw_.size() >= 2 && (raw_[0] == 0) != (raw_[1] == 0))) {
      encoding_ =
          raw_[0] == 0 || raw_.starts_with("\xFE\xFF") ? Encoding::kBigEndian : Encoding::kLittleEndian;
      if (marked) raw_.erase(0, 2);
      decode_utf16();
      return;
    }
    encoding_ = Encoding::kBytes;
    decoded_ = raw_.substr(raw_.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  }

  [[nodiscard]] char32_t unit_at(std::size_t at) const {
    const auto first = static_cast<unsigned char>(raw_[at]);
    const auto second = static_cast<unsigned char>(raw_[at + 1]);
    return encoding_ == Encoding::kBigEndian ? first << 8 | second : second << 8 | first;
  }

  // Leaves half a character in `raw_`.
  void decode_utf16() {
    std::size_t at = 0;
    for (; at + 2 <= raw_.size(); at += 2) {
      char32_t code = unit_at(at);
      if ((code & 0xFC00) == 0xD800) {
        if (at + 4 > raw_.size()) break;
        if (const char32_t low = unit_at(at + 2); (low & 0xFC00) == 0xDC00) {
          code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
          at += 2;
        }
      }
      model::append_character(decoded_, code >= 0xD800 && code < 0xE000 ? U'\uFFFD' : code);
    }
    raw_.erase(0, at);
  }

  std::unique_ptr<ByteReader> bytes_;
  std::string name_;
  Encoding encoding_ = Encoding::kUnknown;
  std::string raw_;
  std::string decoded_;
};

}  // namespace

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

bool is_in_unknown_encoding(std::string_view text) {
  // Western words have accents here and there; other scripts have nothing but such bytes.
  constexpr int kRun = 4;
  const auto is_high = [](unsigned char byte, int) { return byte >= 0x80; };
  return !is_utf8(text) && std::search_n(text.begin(), text.end(), kRun, 0, is_high) != text.end();
}

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string result;
  for (const unsigned char byte : text) {
    model::append_character(result, byte >= 0x80 && byte < 0xA0 ? kWindowsLetters[byte - 0x80] : byte);
  }
  return result;
}

std::string read_start(model::ByteReader& bytes, std::size_t size) {
  std::string text(size, '\0');
  std::size_t filled = 0;
  for (std::size_t count = 1; count != 0 && filled < size; filled += count)
    count = bytes.read(text.data() + filled, size - filled);
  text.resize(filled);
  return text;
}

std::unique_ptr<model::ByteReader> decode_text(std::unique_ptr<model::ByteReader> bytes, std::string name) {
  return std::make_unique<TextDecoder>(std::move(bytes), std::move(name));
}

}  // namespace semcep::connectors
