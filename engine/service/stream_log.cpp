#include "engine/service/stream_log.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <random>

#include <fcntl.h>
#include <fmt/core.h>
#include <xxhash.h>

#include "model/diagnostic.h"

namespace semcep::engine::service {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kVersion = 1;
constexpr std::string_view kHeader = "semcep stream 1\n";
constexpr std::size_t kSizeBytes = 4;
constexpr std::size_t kHashBytes = 8;
constexpr std::size_t kFrame = kSizeBytes + 2 * kHashBytes;
constexpr std::size_t kOffsetDigits = 20;
constexpr std::size_t kSegments = 8;  // in a full log
constexpr std::size_t kLongestSegment = std::size_t{64} << 20;

void put_fixed(std::string& out, std::uint64_t number, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; ++at) out += static_cast<char>(number >> 8 * at);
}

std::uint64_t fixed(std::string_view bytes) {
  std::uint64_t number = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at)
    number |= std::uint64_t{static_cast<std::uint8_t>(bytes[at])} << 8 * at;
  return number;
}

std::string random_bytes(std::size_t count) {
  std::random_device device;
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(device());
  return bytes;
}

LogPosition position_after(LogPosition before, std::string_view body) {
  return {before.offset + kFrame + body.size(), XXH3_64bits_withSeed(body.data(), body.size(), before.hash)};
}

}  // namespace

fs::path StreamLog::path_of(LogPosition first) const {
  return folder_ / fmt::format("{:020}-{:016x}.log", first.offset, first.hash);
}

void StreamLog::check(bool succeeded) const {
  if (!succeeded)
    throw model::DataError(
        fmt::format("cannot write the log in {}: {}", folder_.string(), connectors::system_message()));
}

void StreamLog::resume(std::string_view saved) {
  constexpr std::size_t kSecretBytes = 32;
  const std::lock_guard lock(mutex_);
  if (model::StateReader in(saved); in.at_end()) {
    written_ = {0, fixed(random_bytes(kHashBytes))};
    secret_ = random_bytes(kSecretBytes);
  } else {
    if (in.number() != kVersion)
      throw model::DataError("the log in " + folder_.string() + " was written by a newer version of semcep");
    written_ = {in.number(), in.number()};
    events_ = in.number();
    clock_ = written_clock_ = in.integer();
    secret_ = in.text();
  }
  saved_ = written_;
  try {
    fs::create_directories(folder_);
    find_segments();
    cut_back();
  } catch (const fs::filesystem_error& error) {
    throw model::DataError("cannot use the log in " + folder_.string() + ": " + error.code().message());
  }
}

void StreamLog::find_segments() {
  for (const fs::path& path : fs::directory_iterator(folder_)) {
    const std::string name = path.filename();
    if (name.size() <= kOffsetDigits) continue;
    LogPosition first;
    std::from_chars(name.data(), name.data() + kOffsetDigits, first.offset);
    std::from_chars(name.data() + kOffsetDigits + 1, name.data() + name.size(), first.hash, 16);
    if (path != path_of(first)) continue;
    std::string header;
    check(
        connectors::Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)).read_at(0, kHeader.size(), header));
    if (header.starts_with(kHeader.substr(0, kHeader.rfind(' '))) && !kHeader.starts_with(header))
      throw model::DataError(path.string() + " was written by a newer version of semcep");
    segments_[first.offset] = first.hash;
  }
}

// Where the files do not reach the checkpoint, they all go, and readers are told of the gap.
void StreamLog::cut_back() {
  while (!segments_.empty()) {
    const auto [offset, hash] = *segments_.rbegin();
    const fs::path path = path_of({offset, hash});
    const std::uint64_t size = kHeader.size() + written_.offset - offset;
    if (offset < written_.offset && fs::file_size(path) >= size) {
      fs::resize_file(path, size);
      last_ = connectors::Descriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
      return check(static_cast<bool>(last_));
    }
    fs::remove(path);
    segments_.erase(offset);
  }
}

void StreamLog::begin_segment() {
  if (last_) check(fdatasync(last_.get()) == 0);
  last_ = connectors::Descriptor(
      open(path_of(written_).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  check(static_cast<bool>(last_));
  write(kHeader);
  for (const fs::path& folder : {folder_, folder_.parent_path(), folder_.parent_path().parent_path()})
    check(fsync(connectors::Descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC)).get()) == 0);
  const std::lock_guard lock(mutex_);
  segments_[written_.offset] = written_.hash;
}

void StreamLog::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(last_.get(), bytes.data(), bytes.size());
    check(count >= 0 || errno == EINTR);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void StreamLog::write_record(const model::EventBatch& events, const model::TermTable* terms) {
  if (!last_ ||
      written_.offset - segments_.rbegin()->first > std::min(capacity_ / kSegments, kLongestSegment))
    begin_segment();
  model::StateWriter out(terms);
  out.integer(clock_);
  out.number(events_ + 1);
  out.events(events, 0, schema_);
  const std::string body = out.take();
  if (body.size() > std::numeric_limits<std::uint32_t>::max())
    throw model::DataError("cannot write over 4 GiB at once to the log in " + folder_.string());
  const LogPosition after = position_after(written_, body);
  std::string record;
  put_fixed(record, body.size(), kSizeBytes);
  put_fixed(record, written_.hash, kHashBytes);
  put_fixed(record, after.hash, kHashBytes);
  write(record + body);
  written_ = after;
  written_clock_ = clock_;
  events_ += events.size();
}

// A clock that moves by itself is written once for each checkpoint.
void StreamLog::append(const model::EventBatch& events, model::Time clock, const model::TermTable& terms) {
  clock_ = std::max(clock_, clock);
  if (events.size() > 0) write_record(events, &terms);
}

std::string StreamLog::save() {
  if (clock_ != written_clock_) write_record({}, nullptr);
  if (written_ != saved_) check(fdatasync(last_.get()) == 0);
  saved_ = written_;
  model::StateWriter out;
  for (const std::uint64_t number : {kVersion, saved_.offset, saved_.hash, events_}) out.number(number);
  out.integer(clock_);
  out.text(secret_);
  return out.take();
}

// What this checkpoint adds stays, however much it is: no reader has had its chance.
void StreamLog::commit() {
  const std::lock_guard lock(mutex_);
  const std::uint64_t seen = end_.value_or(saved_).offset;
  end_ = saved_;
  is_suspended_ = false;
  while (segments_.size() > 1 && saved_.offset - segments_.begin()->first > capacity_ &&
         std::next(segments_.begin())->first <= seen) {
    unlink(path_of({segments_.begin()->first, segments_.begin()->second}).c_str());
    segments_.erase(segments_.begin());
  }
  changed_.notify_all();
}

void StreamLog::suspend() {
  const std::lock_guard lock(mutex_);
  is_suspended_ = true;
  changed_.notify_all();
}

void StreamLog::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

std::optional<StreamLog::Extent> StreamLog::extent() const {
  const std::lock_guard lock(mutex_);
  if (!end_ || is_halted()) return std::nullopt;
  return Extent{segments_.empty() ? *end_ : LogPosition{segments_.begin()->first, segments_.begin()->second},
                *end_, secret_};
}

bool StreamLog::Cursor::await(std::chrono::milliseconds longest) const {
  std::unique_lock lock(log_.mutex_);
  log_.changed_.wait_for(lock, longest, [this] { return log_.is_halted() || log_.end_ != position_; });
  return log_.end_ != position_;
}

bool StreamLog::Cursor::is_in_log() {
  LogPosition after;
  return !await({}) || body(after).has_value();
}

std::optional<std::string> StreamLog::Cursor::body(LogPosition& after) {
  std::uint64_t end = 0;
  {
    const std::lock_guard lock(log_.mutex_);
    const auto next = log_.segments_.upper_bound(position_.offset);
    if (!log_.end_) return std::nullopt;
    // A segment that is open is read to its end, even if it is deleted meanwhile.
    if (next != log_.segments_.begin()) {
      const auto [first, hash] = *std::prev(next);
      if (std::exchange(segment_, first) != first)
        file_ = connectors::Descriptor(open(log_.path_of({first, hash}).c_str(), O_RDONLY | O_CLOEXEC));
    }
    end = next == log_.segments_.end() ? log_.end_->offset : std::min(next->first, log_.end_->offset);
  }
  if (!segment_) return std::nullopt;
  const std::size_t at = kHeader.size() + position_.offset - *segment_;
  std::string frame;
  if (position_.offset >= end || !file_.read_at(at, kFrame, frame) || frame.size() < kFrame)
    return std::nullopt;
  const std::size_t size = fixed(frame.substr(0, kSizeBytes));
  if (fixed(frame.substr(kSizeBytes, kHashBytes)) != position_.hash || position_.offset + kFrame + size > end)
    return std::nullopt;
  std::string body;
  if (!file_.read_at(at + kFrame, size, body)) return std::nullopt;
  after = position_after(position_, body);
  return after.hash == fixed(frame.substr(kSizeBytes + kHashBytes)) ? std::optional(std::move(body))
                                                                    : std::nullopt;
}

std::optional<model::EventBatch> StreamLog::Cursor::read(model::TermTable& terms) {
  LogPosition after;
  const std::optional<std::string> bytes = body(after);
  if (!bytes) return std::nullopt;
  model::StateReader in(*bytes, &terms);
  const model::Time clock = in.integer();
  const std::uint64_t first = in.number();
  model::EventBatch events = in.events(log_.schema_);
  events.clock = clock;
  std::iota(events.lines.begin(), events.lines.end(), first);
  position_ = after;
  return events;
}

}  // namespace semcep::engine::service
