#include "model/byte_reader.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <span>
#include <system_error>
#include <vector>

#include <bzlib.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::model {
namespace {

// Beyond its first 64 MiB, the content may be this many times the size of the file.
constexpr std::uint64_t kMostGrowth = 1000;
constexpr std::uint64_t kUncheckedContent = std::uint64_t{64} << 20;
constexpr const char* kUnpackHint = "if that is meant, unpack it into a pipe or a file";

enum class Progress : std::uint8_t { kMore, kEnd, kDamaged, kWindowTooLarge };

// Decodes one member of a compressed file, moving both spans past what it has used.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;
  virtual Progress decode(std::span<char>& in, std::span<char>& out) = 0;
};

// zlib's and libbz2's streams name their fields alike.
int run_stream(auto& stream, std::span<char>& in, std::span<char>& out, auto step) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(in.data());
  stream.avail_in = in.size();
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
  stream.avail_out = out.size();
  const int status = step(&stream);
  in = in.last(stream.avail_in);
  out = out.last(stream.avail_out);
  return status;
}

class GzipDecoder final : public Decoder {
 public:
  GzipDecoder() {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { inflateEnd(&stream_); }
  Progress decode(std::span<char>& in, std::span<char>& out) override {
    const int status = run_stream(stream_, in, out, [](z_stream* z) { return inflate(z, Z_NO_FLUSH); });
    if (status == Z_STREAM_END) return Progress::kEnd;
    return status == Z_OK || status == Z_BUF_ERROR ? Progress::kMore : Progress::kDamaged;
  }

 private:
  z_stream stream_{};
};

class Bzip2Decoder final : public Decoder {
 public:
  Bzip2Decoder() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }
  Progress decode(std::span<char>& in, std::span<char>& out) override {
    const int status = run_stream(stream_, in, out, BZ2_bzDecompress);
    if (status == BZ_STREAM_END) return Progress::kEnd;
    return status == BZ_OK ? Progress::kMore : Progress::kDamaged;
  }

 private:
  bz_stream stream_{};
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder() {
    if (stream_ == nullptr) throw std::bad_alloc();
  }
  ~ZstdDecoder() override { ZSTD_freeDStream(stream_); }
  Progress decode(std::span<char>& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_, &to, &from);
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
      return Progress::kWindowTooLarge;
    if (ZSTD_isError(status) != 0) return Progress::kDamaged;
    return status == 0 ? Progress::kEnd : Progress::kMore;
  }

 private:
  ZSTD_DStream* stream_ = ZSTD_createDStream();
};

template <class Kind>
std::unique_ptr<Decoder> make_decoder() {
  return std::make_unique<Kind>();
}

struct Compression {
  std::string_view magic;
  const char* name;
  std::unique_ptr<Decoder> (*start)();  // null for what we know by sight and cannot read
  std::string_view next = {};  // if any, one of these follows the magic, which is too much like text alone

  [[nodiscard]] std::size_t length() const { return magic.size() + (next.empty() ? 0 : 1); }
  // True if `head` starts such a file, as far as it goes.
  [[nodiscard]] bool fits(std::string_view head) const {
    if (head.size() <= magic.size()) return magic.starts_with(head);
    return head.starts_with(magic) &&
           (next.empty() || next.find(head[magic.size()]) != std::string_view::npos);
  }
};

constexpr std::array<Compression, 6> kCompressions{{
    {"\x1f\x8b", "gzip", make_decoder<GzipDecoder>},
    {"BZh", "bzip2", make_decoder<Bzip2Decoder>, "123456789"},
    {"\x28\xb5\x2f\xfd", "zstd", make_decoder<ZstdDecoder>},
    {"\x50\x2a\x4d\x18", "zstd", make_decoder<ZstdDecoder>},  // pzstd starts with a skippable frame
    {"\xfd\x37zXZ", "xz", nullptr},
    {"PK\x03\x04", "zip", nullptr},
}};

class FileReader final : public ByteReader {
 public:
  FileReader(const std::string& path, const std::atomic<bool>* stop)
      : name_(path == "-" ? "standard input" : path),
        file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)),
        stop_(stop) {
    if (file_ < 0) fail_with_errno();
    struct stat status {};
    if (fstat(file_, &status) == 0 && S_ISREG(status.st_mode)) total_ = status.st_size;
  }
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;
  ~FileReader() override { close(file_); }

  std::size_t read(char* out, std::size_t size) override {
    if (size == 0) return 0;
    if (buffer_.empty()) recognise();
    if (compression_ != nullptr) return decompress({out, std::min(size, kLargestStep)});
    if (pending_.empty()) return read_stored(out, size);
    const std::size_t count = std::min(size, pending_.size());
    std::memcpy(out, pending_.data(), count);
    pending_ = pending_.subspan(count);
    return count;
  }

  [[nodiscard]] bool ready() const override {
    if (total_ || ended_) return true;
    if (buffer_.empty() || compression_ != nullptr) return false;
    return !pending_.empty() || readable_within(0);
  }
  [[nodiscard]] std::uint64_t consumed() const override { return fetched_ - pending_.size(); }
  [[nodiscard]] std::optional<std::uint64_t> total() const override { return total_; }

 private:
  static constexpr std::size_t kBufferSize = std::size_t{1} << 16;
  static constexpr std::size_t kLargestStep = std::size_t{1} << 30;  // zlib counts in 32 bits

  [[noreturn]] void fail_with_errno() const {
    throw DataError("cannot read " + name_ + ": " + std::generic_category().message(errno));
  }
  [[noreturn]] void fail_as(const std::string& state, const std::string& hint = {}) const {
    throw DataError(name_ + ": the " + compression_->name + " data is " + state, hint);
  }

  [[nodiscard]] bool readable_within(int milliseconds) const {
    pollfd wish{.fd = file_, .events = POLLIN};
    return poll(&wish, 1, milliseconds) > 0;
  }

  void wait_unless_stopped() const {
    constexpr int kMillisecondsBetweenLooks = 100;
    do {
      if (*stop_) throw Stopped();
    } while (!total_ && !readable_within(kMillisecondsBetweenLooks));
  }

  std::size_t read_stored(char* out, std::size_t size) {
    while (!ended_) {
      if (stop_ != nullptr) wait_unless_stopped();
      const ssize_t count = ::read(file_, out, size);
      if (count > 0) {
        fetched_ += count;
        return count;
      }
      ended_ = count == 0;
      if (ended_ || errno == EINTR) continue;
      if (errno != EAGAIN) fail_with_errno();
      std::ignore = readable_within(-1);
    }
    return 0;
  }

  // Reads on only while the bytes so far could still become a magic number.
  void recognise() {
    buffer_.resize(kBufferSize);
    std::string_view head;
    const auto undecided = [&](const Compression& known) {
      return head.size() < known.length() && known.fits(head);
    };
    while (!ended_ && std::ranges::any_of(kCompressions, undecided)) {
      const std::size_t count = read_stored(buffer_.data() + head.size(), kBufferSize - head.size());
      head = {buffer_.data(), head.size() + count};
    }
    pending_ = {buffer_.data(), head.size()};
    for (const Compression& known : kCompressions) {
      if (head.size() < known.length() || !known.fits(head)) continue;
      if (known.start == nullptr) {
        throw DataError(name_ + ": " + known.name + " files cannot be read",
                        "unpack or export it first; gzip, bzip2 and zstd are read as they are");
      }
      compression_ = &known;
    }
  }

  std::size_t decompress(const std::span<char> whole) {
    std::span<char> out = whole;
    while (true) {
      if (decoder_ == nullptr) start_member();
      if (decoder_ != nullptr) {
        const Progress progress = decoder_->decode(pending_, out);
        if (progress == Progress::kDamaged) fail_as("damaged");
        if (progress == Progress::kWindowTooLarge)
          fail_as("packed with a window of more than 128 MiB", kUnpackHint);
        if (progress == Progress::kEnd) decoder_.reset();
      }
      if (out.size() < whole.size()) return counted_as_content(whole.size() - out.size());
      if (!pending_.empty()) continue;
      pending_ = {buffer_.data(), read_stored(buffer_.data(), kBufferSize)};
      if (!pending_.empty()) continue;
      if (decoder_ != nullptr) fail_as("cut short");
      return 0;
    }
  }

  std::size_t counted_as_content(std::size_t size) {
    content_ += size;
    if (content_ > kUncheckedContent + kMostGrowth * consumed())
      fail_as("more than " + with_thousands(kMostGrowth) + " times as large when it is unpacked",
              kUnpackHint);
    return size;
  }

  // Files may be joined, or padded with zeros.
  void start_member() {
    while (!pending_.empty() && pending_.front() == 0) pending_ = pending_.subspan(1);
    if (!pending_.empty()) decoder_ = compression_->start();
  }

  std::string name_;
  int file_;
  const std::atomic<bool>* stop_;
  std::optional<std::uint64_t> total_;
  std::uint64_t fetched_ = 0;
  std::uint64_t content_ = 0;  // bytes that have been decompressed
  bool ended_ = false;
  std::vector<char> buffer_;
  std::span<char> pending_;  // fetched, and not yet used
  const Compression* compression_ = nullptr;
  std::unique_ptr<Decoder> decoder_;  // null between members
};

}  // namespace

std::unique_ptr<ByteReader> open_bytes(const std::string& path, const std::atomic<bool>* stop) {
  return std::make_unique<FileReader>(path, stop);
}

}  // namespace semcep::model
