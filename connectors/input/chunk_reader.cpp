#include "connectors/input/chunk_reader.h"

#include <algorithm>

#include "connectors/cells/encoding.h"
#include "model/diagnostic.h"

namespace semcep::connectors {

ChunkReader::ChunkReader(const std::string& location, const SourceOptions& options)
    : name_(location == "-" ? "standard input" : location),
      bytes_(decode_text(model::open_bytes(location, options.stop), name_)),
      can_be_read_again_(location != "-" && bytes_->total()),
      options_(options) {}

std::size_t ChunkReader::fetch(char* out, std::size_t size) {
  if (options_.before_waiting && !bytes_->ready()) options_.before_waiting();
  const std::size_t count = bytes_->read(out, size);
  ended_ = count == 0;
  return count;
}

const Layout& ChunkReader::detect(const model::Schema& schema) {
  constexpr std::size_t kFirstSample = 2048;
  while (true) {
    const std::size_t known = held_.size();
    held_.resize(std::max(kFirstSample, 2 * known));
    held_.resize(known + fetch(held_.data() + known, held_.size() - known));
    auto layout = detect_layout({.name = name_,
                                 .text = held_,
                                 .complete = ended_ || held_.size() >= kLongestRecord,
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
    const std::size_t room = std::max(options_.chunk_size, chunk.size);
    if (chunk.buffer.size() <= chunk.size + room + kPadding)
      chunk.buffer.resize(chunk.size + room + 2 * kPadding);
    chunk.size += fetch(chunk.buffer.data() + chunk.size, room);
    whole = layout_.format->whole_records(chunk.text());
  }
  return whole;
}

bool ChunkReader::read(Chunk& chunk, bool may_wait) {
  if (finished_) return false;
  if (chunk.buffer.size() <= held_.size() + kPadding) chunk.buffer.resize(held_.size() + 2 * kPadding);
  chunk.size = held_.copy(chunk.buffer.data(), held_.size());
  const std::size_t whole = fill(chunk, may_wait);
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
