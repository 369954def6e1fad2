#include "rdf/feed.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "rdf/limits.h"

namespace semcep::rdf {
namespace {

constexpr std::size_t kBufferSize = std::size_t{1} << 16;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

using Hazard = TurtleScanner::Hazard;

}  // namespace

void Feed::Place::pass(std::string_view text) {
  for (std::size_t found = 0; (found = text.find('\n')) != std::string_view::npos; ++line) {
    text.remove_prefix(found + 1);
    column = 1;
  }
  column += std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

Feed::Feed(model::ByteReader& bytes, const Document& document)
    : bytes_(bytes),
      document_(document),
      line_based_(document.syntax == Syntax::kNTriples || document.syntax == Syntax::kNQuads),
      buffer_(1 + kBufferSize),
      at_(begin()),
      stop_(at_),
      end_(at_) {}

std::string_view Feed::upcoming() {
  do {
    at_ = std::find_if(at_, end_, [](char c) { return c != '\n' && c != ' ' && c != '\r' && c != '\t'; });
  } while (at_ == end_ && refill());
  return {at_, end_};
}

void Feed::start_part() {
  part_ended_ = false;
  since_triple_ = 0;
  find_stop();
}

bool Feed::fetch(char& byte) {
  part_ended_ = part_ended_ || part_ends_at_stop_;
  if (!part_ended_ && at_ == end_) {
    if (since_triple_ > kLongestTriple) {
      part_ended_ = true;
      throw mistake(fmt::format("a triple is longer than {} MiB", kLongestTriple >> 20),
                    "look for a quote or a '<' that is never closed");
    }
    part_ended_ = !refill();
    since_triple_ += end_ - at_;
    find_stop();
  }
  if (part_ended_) return false;
  if (has_byte()) {
    byte = take();
    return true;
  }
  if (hazard_ == Hazard::kLabel) {
    find_stop();
    byte = 'b';
    return true;
  }
  part_ended_ = true;
  if (hazard_ == Hazard::kNul) throw mistake("unexpected NUL byte", "RDF files are UTF-8 text");
  throw mistake(fmt::format("brackets are nested more than {} deep", TurtleScanner::kMaxDepth));
}

bool Feed::refill() {
  place_.pass({begin(), end_});
  buffer_.front() = end_[-1];
  at_ = stop_ = end_ = begin();
  end_ += std::exchange(started_, true) ? bytes_.read(buffer_.data() + 1, kBufferSize) : read_head();
  return at_ != end_;
}

// The first bytes, without a byte order mark.
std::size_t Feed::read_head() {
  char* const out = buffer_.data() + 1;
  std::size_t size = 0;
  while (size < kByteOrderMark.size()) {
    const std::size_t count = bytes_.read(out + size, kByteOrderMark.size() - size);
    if (count == 0) break;
    size += count;
  }
  return std::string_view(out, size) == kByteOrderMark ? bytes_.read(out, kBufferSize) : size;
}

void Feed::find_stop() {
  if (line_based_) {
    const void* line_end = std::memchr(at_, '\n', end_ - at_);
    part_ends_at_stop_ = line_end != nullptr;
    stop_ = part_ends_at_stop_ ? static_cast<const char*>(line_end) + 1 : end_;
  } else {
    const TurtleScanner::Finding finding = scanner_.scan(at_, end_);
    part_ends_at_stop_ = finding.hazard == Hazard::kEnd;
    stop_ = finding.at + (part_ends_at_stop_ ? 1 : 0);
    hazard_ = finding.hazard;
  }
}

Mistake Feed::mistake(std::string_view cause, const std::string& hint, std::string_view token) const {
  const std::string_view before(begin(), std::max(begin(), position()));
  Place place = place_;
  place.pass(before.substr(0, before.rfind(token)));
  return {fmt::format("{}:{}:{}", document_.name, place.line, place.column), place.line, std::string(cause),
          hint};
}

}  // namespace semcep::rdf
