#include <algorithm>
#include <charconv>
#include <filesystem>
#include <limits>
#include <map>
#include <mutex>
#include <optional>

#include <fcntl.h>
#include <fmt/core.h>
#include <xxhash.h>

#include "connectors/descriptor.h"
#include "connectors/live/journal_store.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::string_view kHeader = "semcep journal 1\n";
constexpr std::string_view kAnyVersion = "semcep journal ";
constexpr std::size_t kSizeBytes = 4;
constexpr std::size_t kHashBytes = 8;
constexpr std::size_t kFrame = kSizeBytes + kHashBytes;

void put_little_endian(std::string& out, std::uint64_t number, std::size_t bytes) {
  for (std::size_t i = 0; i < bytes; ++i) out += static_cast<char>(number >> 8 * i);
}

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) number |= std::uint64_t{std::uint8_t(bytes[i])} << 8 * i;
  return number;
}

RecordHead head_of(std::string_view body) {
  model::StateReader reader(body);
  return RecordHead::read(reader);
}

class File {
 public:
  File(std::string path, int flags)
      : path_(std::move(path)), file_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
    check(static_cast<bool>(file_), "open");
  }

  [[nodiscard]] const std::string& path() const { return path_; }

  [[nodiscard]] std::string read(std::size_t offset, std::size_t size) const {
    std::string bytes;
    check(file_.read_at(offset, size, bytes), "read");
    return bytes;
  }

  // The body of the record at `offset`, if it is sound and ends by `end`.
  [[nodiscard]] std::optional<std::string> record(std::size_t offset, std::size_t end) const {
    const std::string frame = read(offset, kFrame);
    if (frame.size() < kFrame) return std::nullopt;
    const std::size_t size = little_endian(frame.substr(0, kSizeBytes));
    if (offset + kFrame + size > end) return std::nullopt;
    std::string body = read(offset + kFrame, size);
    if (XXH3_64bits(body.data(), body.size()) != little_endian(frame.substr(kSizeBytes))) return std::nullopt;
    return body;
  }

  void write(std::size_t offset, std::string_view bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count =
          pwrite(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      check(count >= 0 || errno == EINTR, "write");
      if (count > 0) done += count;
    }
  }

  void cut(std::size_t size) const { check(ftruncate(file_.get(), static_cast<off_t>(size)) == 0, "write"); }
  void sync() const { check(fdatasync(file_.get()) == 0, "write"); }

 private:
  void check(bool succeeded, std::string_view verb) const {
    if (!succeeded) throw model::DataError(fmt::format("cannot {} {}: {}", verb, path_, system_message()));
  }

  std::string path_;
  Descriptor file_;
};

class JournalFiles final : public JournalStore {
 public:
  explicit JournalFiles(const JournalOptions& options)
      : folder_(options.folder), segment_size_(options.segment_size) {
    try {
      if (std::filesystem::create_directories(folder_)) File(folder_ / "..", O_RDONLY).sync();
      find_segments();
      while (!sizes_.empty() && !last_) recover_last(options.notify);
    } catch (const std::filesystem::filesystem_error& error) {
      throw model::DataError("cannot use the journal in " + folder_.string() + ": " + error.code().message());
    }
  }

  [[nodiscard]] RecordHead recovered() const override { return recovered_; }

  // What a failed write leaves is overwritten by the next, or cut when the segment is closed.
  void append(const RecordHead& head, std::string body) override {
    if (body.size() > std::numeric_limits<std::uint32_t>::max())
      throw model::DataError("cannot write over 4 GiB at once to the journal in " + folder_.string());
    if (!last_ || last_size_ > std::max(segment_size_, kHeader.size())) begin_segment(head.first);
    std::string record;
    put_little_endian(record, body.size(), kSizeBytes);
    put_little_endian(record, XXH3_64bits(body.data(), body.size()), kHashBytes);
    record += body;
    last_->write(last_size_, record);
    last_size_ += record.size();
    const std::lock_guard lock(mutex_);
    sizes_.rbegin()->second = last_size_;
    backlog_ += record.size();
    is_synced_ = false;
  }

  void sync() override {
    const std::lock_guard one_at_a_time(syncing_);
    std::unique_lock lock(mutex_);
    if (std::exchange(is_synced_, true)) return;
    const auto last = last_;
    lock.unlock();
    try {
      last->sync();
    } catch (const model::DataError&) {
      lock.lock();
      is_synced_ = false;
      throw;
    }
  }

  [[nodiscard]] std::uint64_t oldest() const override {
    const std::lock_guard lock(mutex_);
    return sizes_.empty() ? recovered_.end() : sizes_.begin()->first;
  }

  Body fetch(std::uint64_t number) override {
    const std::lock_guard lock(mutex_);
    const auto after = sizes_.upper_bound(number);
    if (after == sizes_.begin()) throw missing(number);
    const auto [first, size] = *std::prev(after);
    if (!cursor_ || cursor_->segment != first || cursor_->number > number)
      cursor_ = {File(path_of(first), O_RDONLY), first, first, kHeader.size()};
    while (cursor_->offset < size) {
      auto body = cursor_->file.record(cursor_->offset, size);
      if (!body) {
        throw model::DataError(fmt::format("{} is damaged at byte {}", cursor_->file.path(), cursor_->offset),
                               kStartAfresh);
      }
      cursor_->offset += kFrame + body->size();
      cursor_->number = head_of(*body).end();
      if (cursor_->number <= number) continue;
      backlog_ = size - cursor_->offset;
      for (auto later = after; later != sizes_.end(); ++later) backlog_ += later->second;
      return std::make_shared<const std::string>(std::move(*body));
    }
    throw missing(number);
  }

  [[nodiscard]] std::size_t backlog() const override {
    const std::lock_guard lock(mutex_);
    return backlog_;
  }

  // The last segment with a record stays, since it tells the next number and the mark.
  void forget(std::uint64_t number) override {
    const std::lock_guard lock(mutex_);
    while (sizes_.size() > 1) {
      const std::uint64_t next_first = std::next(sizes_.begin())->first;
      if (next_first >= number || unlink(path_of(sizes_.begin()->first).c_str()) != 0) return;
      sizes_.erase(sizes_.begin());
    }
  }

 private:
  static constexpr const char* kStartAfresh = "remove the folder of checkpoints to start afresh";

  struct Cursor {
    File file;
    std::uint64_t segment;
    std::uint64_t number;  // of the first message at `offset`
    std::size_t offset;
  };

  [[nodiscard]] std::string path_of(std::uint64_t first) const {
    return folder_ / fmt::format("{:020}.journal", first);
  }

  [[nodiscard]] model::DataError missing(std::uint64_t number) const {
    return model::DataError(fmt::format("the journal in {} lacks message {}", folder_.string(), number),
                            kStartAfresh);
  }

  void find_segments() {
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
      const std::string name = entry.path().filename();
      std::uint64_t first = 0;
      std::from_chars(name.data(), name.data() + name.size(), first);
      if (entry.path() != path_of(first)) continue;
      const std::string header = File(entry.path(), O_RDONLY).read(0, kHeader.size());
      if (header.starts_with(kAnyVersion) && !kHeader.starts_with(header))
        throw model::DataError(entry.path().string() + " was written by a newer version of semcep");
      sizes_[first] = entry.file_size();
    }
  }

  // A segment without a whole record is removed.
  void recover_last(const std::function<void(const std::string&)>& notify) {
    const auto [first, size] = *sizes_.rbegin();
    const auto file = std::make_shared<const File>(path_of(first), O_RDWR);
    std::size_t end = kHeader.size();
    recovered_ = {.first = first};
    while (const auto body = file->record(end, size)) {
      end += kFrame + body->size();
      recovered_ = head_of(*body);
    }
    if (end < size && notify)
      notify(file->path() + " ended in " + model::counted(size - end, "byte") + " of an unfinished write");
    if (end == kHeader.size()) {
      std::filesystem::remove(file->path());
      sizes_.erase(first);
      return;
    }
    file->cut(end);
    last_ = file;
    sizes_[first] = last_size_ = end;
    is_synced_ = false;
  }

  void begin_segment(std::uint64_t first) {
    if (last_) {
      last_->cut(last_size_);
      last_->sync();
    }
    auto file = std::make_shared<const File>(path_of(first), O_RDWR | O_CREAT | O_TRUNC);
    file->write(0, kHeader);
    File(folder_, O_RDONLY).sync();
    const std::lock_guard lock(mutex_);
    last_ = std::move(file);
    sizes_[first] = last_size_ = kHeader.size();
  }

  std::filesystem::path folder_;
  std::size_t segment_size_;
  RecordHead recovered_;
  std::size_t last_size_ = 0;

  std::mutex syncing_;
  mutable std::mutex mutex_;                    // for all below
  std::map<std::uint64_t, std::size_t> sizes_;  // of the segments, by their first message
  std::shared_ptr<const File> last_;
  std::optional<Cursor> cursor_;
  std::size_t backlog_ = 0;
  bool is_synced_ = true;
};

}  // namespace

std::unique_ptr<JournalStore> open_journal_files(const JournalOptions& options) {
  return std::make_unique<JournalFiles>(options);
}

}  // namespace semcep::connectors
