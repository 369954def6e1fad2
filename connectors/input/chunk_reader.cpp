#include "connectors/input/chunk_reader.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include <fmt/core.h>

#include "connectors/cells/encoding.h"
#include "model/text.h"

namespace semcep::connectors {

model::DataError record_too_long(const std::string& name, std::uint64_t line) {
  return model::DataError(
      fmt::format("{}:{}: the record is longer than {} MiB", name, line, kLongestRecord >> 20),
      "look for a quote or a bracket that is never closed");
}

ChunkReader::ChunkReader(const std::string& location, const SourceOptions& options)
    : name_(location == "-" ? "standard input" : location),
      bytes_(decode_text(model::open_bytes(location, options.stop), name_)),
      can_be_read_again_(location != "-" && bytes_->total()),
      options_(options) {}

// A busy writer needs a moment to fill its pipe again.
bool ChunkReader::more_is_coming() const {
  if (!bytes_->ready()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return bytes_->ready();
}

std::size_t ChunkReader::fetch(char* out, std::size_t size, std::size_t known) {
  constexpr std::size_t kLongText = std::size_t{256} << 10;
  if (options_.before_waiting && !bytes_->ready()) options_.before_waiting();
  std::size_t fetched = 0;
  // Unfinished text is scanned again from its start, so a long one should double each time.
  do {
    const std::size_t count = bytes_->read(out + fetched, size - fetched);
    ended_ = count == 0;
    fetched += count;
  } while (known > kLongText && !ended_ && fetched < size && more_is_coming());
  return fetched;
}

const Layout& ChunkReader::detect(const model::Schema& schema) {
  constexpr std::size_t kFirstSample = 2048;
  while (true) {
    const std::size_t known = held_.size();
    held_.resize(std::clamp(2 * known, kFirstSample, kLongestRecord + 1));
    held_.resize(known + fetch(held_.data() + known, held_.size() - known, known));
    const bool full = held_.size() > kLongestRecord;
    const std::string_view lines =
        std::string_view(held_).substr(0, full ? held_.find_last_of("\r\n") + 1 : held_.size());
    if (full && model::trimmed(lines).empty())
      throw record_too_long(name_, 1 + std::ranges::count(lines, '\n'));
    auto layout = detect_layout({.name = name_,
                                 .text = lines,
                                 .complete = ended_ || full,
                                 .dry = !bytes_->ready(),
                                 .from_pipe = !can_be_read_again_},
                                schema);
    if (!layout) continue;
    layout_ = std::move(*layout);
    held_.erase(0, layout_.body);
    return layout_;
  }
}

// Returns the length of the whole records. It reads once, or as often as it takes to have one.
std::size_t ChunkReader::fill(Chunk& chunk, bool may_wait) {
  std::size_t whole = layout_.format->whole_records(chunk.text());
  while (whole == 0 && !ended_ && (may_wait || bytes_->ready())) {
    if (chunk.size > kLongestRecord) throw RecordTooLong();
    const std::size_t room =
        std::min(std::max(options_.chunk_size, chunk.size), kLongestRecord + 1 - chunk.size);
    if (chunk.buffer.size() <= chunk.size + room + kPadding)
      chunk.buffer.resize(chunk.size + room + 2 * kPadding);
    chunk.size += fetch(chunk.buffer.data() + chunk.size, room, chunk.size);
    whole = layout_.format->whole_records(chunk.text());
  }
  return whole;
}

bool ChunkReader::read(Chunk& chunk, bool may_wait) {
  if (finished_) return false;
  if (chunk.buffer.size() <= held_.size() + kPadding) chunk.buffer.resize(held_.size() + 2 * kPadding);
  chunk.size = held_.copy(chunk.buffer.data(), held_.size());
  const std::size_t whole = fill(chunk, may_wait);
  chunk.stored_end = bytes_->consumed();
  chunk.last = finished_ = whole == 0 && ended_;
  if (chunk.last) {
    const char line_end = layout_.format->line_end();
    if (!chunk.text().ends_with(line_end)) chunk.buffer[chunk.size++] = line_end;
    return true;
  }
  held_ = chunk.text().substr(whole);
  chunk.size = whole;
  return whole != 0;
}

}  // namespace semcep::connectors
