#include "connectors/transports/followed_file.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>

#include <fcntl.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "connectors/descriptor.h"
#include "connectors/limits.h"
#include "connectors/wall_clock.h"
#include "model/diagnostic.h"
#include "model/state.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kChunk = std::size_t{256} << 10;
constexpr std::size_t kMostChunks = 4;  // to a `take`
constexpr std::size_t kWitnessed = 1024;

std::uint64_t hash_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

// How far a file has been read. A file that was cut and has grown again is told by the bytes before the
// offset.
struct Place {
  std::uint64_t inode = 0;
  std::uint64_t offset = 0;
  std::uint64_t line = 1;
  std::uint64_t witness = hash_of("");  // of the bytes before the offset
  bool is_in_long_line = false;

  [[nodiscard]] std::size_t witnessed() const { return std::min<std::size_t>(offset, kWitnessed); }
  // `bytes` start where the witnessed ones do.
  [[nodiscard]] bool fits(std::string_view bytes) const {
    return bytes.size() >= witnessed() && hash_of(bytes.substr(0, witnessed())) == witness;
  }
};

struct Stamp {
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  model::Time changed = 0;

  static Stamp of(const struct stat& status) {
    return {status.st_ino, static_cast<std::uint64_t>(status.st_size),
            status.st_ctim.tv_sec * model::kSecond + status.st_ctim.tv_nsec};
  }
  static Stamp of(const Descriptor& file) {
    struct stat status {};
    fstat(file.get(), &status);
    return of(status);
  }
  bool operator==(const Stamp&) const = default;
};

Descriptor open_to_read(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

class FollowedFile final : public Transport {
 public:
  FollowedFile(const Url& url, TransportOptions options)
      : path_(url.path), shown_(model::printable(url.shown)), notify_(std::move(options.notify)) {
    if (path_.empty()) throw model::UsageError("follow: needs the path of a file");
    if (options.position.empty()) return;
    model::StateReader saved(options.position);
    place_ = {saved.number(), saved.number(), saved.number(), saved.number(), saved.number() != 0};
    if (place_.offset > 0) find_place("the file that the checkpoint was reading is gone");
  }

  [[nodiscard]] bool gives_lines() const override { return true; }

  void take(std::size_t /*partition*/, std::size_t most, std::vector<Message>& messages) override {
    messages.clear();
    for (std::size_t chunks = 0; chunks < kMostChunks && messages.size() < most && (file_ || open_anew());) {
      // This is asked first, since the old file may get its last lines just before the new one gets its
      // first.
      const bool is_replaced = has_successor();
      if (Stamp::of(file_) != exhausted_) {
        const std::size_t before = messages.size();
        read(buffers_[chunks], most, messages);
        if (messages.size() != before) {
          ++chunks;
        } else if (!is_replaced) {
          return;
        }
      } else if (is_replaced) {
        leave();
      } else {
        return;
      }
    }
  }

  [[nodiscard]] bool is_caught_up(std::size_t /*partition*/) override {
    return file_ && Stamp::of(file_) == exhausted_ && !has_successor();
  }

  [[nodiscard]] std::string position() override {
    model::StateWriter saved;
    for (const std::uint64_t number : {place_.inode, place_.offset, place_.line, place_.witness})
      saved.number(number);
    saved.number(place_.is_in_long_line ? 1 : 0);
    return saved.take();
  }

 private:
  void note(const std::string& text) const {
    if (notify_) notify_(shown_ + ": " + text);
  }

  [[noreturn]] void fail(const std::string& why) const {
    throw model::DataError("cannot read " + shown_ + ": " + why);
  }

  bool open_anew() {
    file_ = open_to_read(path_);
    if (!file_ && errno != ENOENT) fail(system_message());
    if (!file_ && !std::exchange(is_wait_told_, true)) note("waiting for the file to appear");
    if (!file_) return false;
    if (std::error_code gone; std::filesystem::is_other(path_, gone)) fail("it is no regular file");
    place_ = {.inode = Stamp::of(file_).inode};
    exhausted_.reset();
    return true;
  }

  // Until the new file has something in it, the writer may still be using the old one.
  [[nodiscard]] bool has_successor() const {
    struct stat status {};
    return stat(path_.c_str(), &status) == 0 && status.st_ino != place_.inode && status.st_size > 0;
  }

  void leave() {
    if (exhausted_->size > place_.offset)
      note("dropped " + model::counted(exhausted_->size - place_.offset, "byte") + " with no line end");
    file_ = Descriptor();
    place_ = {};
  }

  // The file may have been renamed or copied to a name that starts as its own does. The same file is
  // preferred, and then the same name.
  void find_place(const std::string& what_if_lost) {
    const std::filesystem::path path = std::filesystem::absolute(path_);
    file_ = Descriptor();
    int best = -1;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(path.parent_path(), unreadable)) {
      if (!entry.path().filename().string().starts_with(path.stem().string()) ||
          !entry.is_regular_file(unreadable))
        continue;
      Descriptor file = open_to_read(entry.path());
      std::string bytes;
      if (!file || !file.read_at(place_.offset - place_.witnessed(), place_.witnessed(), bytes) ||
          !place_.fits(bytes))
        continue;
      const int rank = (Stamp::of(file).inode == place_.inode ? 2 : 0) + (entry.path() == path ? 1 : 0);
      // A file that another writer keeps may well start with the same header.
      if (rank <= best || (rank == 0 && place_.line <= 2)) continue;
      best = rank;
      file_ = std::move(file);
    }
    exhausted_.reset();
    if (file_) {
      place_.inode = Stamp::of(file_).inode;
    } else {
      note(what_if_lost + "; reading from the start");
      place_ = {};
    }
  }

  // Adds the next whole lines, if there are any, up to `most` messages in all.
  void read(std::string& buffer, std::size_t most, std::vector<Message>& messages) {
    const Stamp stamp = Stamp::of(file_);
    const std::size_t start = place_.witnessed();
    for (const std::size_t size : {kChunk, kLongestRecord + 1}) {
      const std::size_t left = stamp.size - std::min(stamp.size, place_.offset);
      if (!file_.read_at(place_.offset - start, start + std::min(size, left), buffer)) fail(system_message());
      if (!place_.fits(buffer)) return find_place("the file was truncated");
      const std::string_view bytes = std::string_view(buffer).substr(start);
      if (const std::size_t used = add_lines(bytes, most, messages)) return advance(buffer, used);
      if (bytes.size() < size) {
        exhausted_ = stamp;
        return;
      }
    }
    if (!std::exchange(place_.is_in_long_line, true)) {
      messages.push_back({.payload = std::string_view(buffer).substr(start, Message::kShownIfTooLong),
                          .number = place_.line,
                          .arrival = wall_clock(),
                          .is_too_long = true});
    }
    advance(buffer, kLongestRecord + 1);
  }

  // Returns how many bytes they take up.
  std::size_t add_lines(std::string_view bytes, std::size_t most, std::vector<Message>& messages) {
    const model::Time now = wall_clock();
    std::size_t used = 0;
    for (std::size_t end = 0;
         messages.size() < most && (end = bytes.find('\n', used)) != std::string_view::npos;
         used = end + 1, ++place_.line) {
      if (std::exchange(place_.is_in_long_line, false)) continue;
      std::string_view line = bytes.substr(used, end - used);
      if (line.ends_with('\r')) line.remove_suffix(1);
      messages.push_back({.payload = line, .number = place_.line, .arrival = now});
    }
    return used;
  }

  void advance(std::string_view buffer, std::size_t size) {
    const std::size_t end = place_.witnessed() + size;
    place_.offset += size;
    place_.witness = hash_of(buffer.substr(end - place_.witnessed(), place_.witnessed()));
  }

  std::string path_;
  std::string shown_;
  std::function<void(const std::string&)> notify_;
  Descriptor file_;
  Place place_;
  std::optional<Stamp> exhausted_;  // how the file was when it had no more whole lines
  bool is_wait_told_ = false;
  std::array<std::string, kMostChunks> buffers_;
};

}  // namespace

std::unique_ptr<Transport> follow_file(const Url& url, TransportOptions options) {
  return std::make_unique<FollowedFile>(url, std::move(options));
}

}  // namespace semcep::connectors
