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
  part_ended_ = scans_line_ = false;
  since_triple_ = 0;
  find_stop();
}

Feed::Fetched Feed::fetch(char& byte) {
  if (!inserted_.empty()) return fetch_inserted(byte);
  part_ended_ = part_ended_ || part_ends_at_stop_;
  if (!part_ended_ && (at_ == end_ || hazard_ == Hazard::kUndecided)) {
    if (since_triple_ > kLongestTriple) {
      part_ended_ = true;
      throw mistake(fmt::format("a triple is longer than {} MiB", kLongestTriple >> 20),
                    "look for a quote or a '<' that is never closed");
    }
    if (refill()) {
      since_triple_ += end_ - at_;
      find_stop();
    } else {
      part_ended_ = at_ == end_;
      part_ends_at_stop_ = true;
      stop_ = end_;
    }
  }
  if (part_ended_) return Fetched::kEnd;
  if (!has_byte()) return pass_hazard(byte);
  byte = take();
  return Fetched::kByte;
}

Feed::Fetched Feed::fetch_inserted(char& byte) {
  if (inserted_at_ == inserted_.size()) return Fetched::kEnd;
  byte = inserted_[inserted_at_++];
  if (inserted_at_ < inserted_.size() || hazard_ == Hazard::kCloseQuote) return Fetched::kByte;
  const Fetched fetched = hazard_ == Hazard::kOpenAnnotation ? Fetched::kAnnotation : Fetched::kByte;
  inserted_.clear();
  inserted_at_ = 0;
  find_stop();
  return fetched;
}

Feed::Fetched Feed::pass_hazard(char& byte) {
  switch (hazard_) {
    case Hazard::kUndecided: return fetch(byte);
    case Hazard::kLabel:
      find_stop();
      byte = 'b';
      return Fetched::kByte;
    case Hazard::kOpenQuote:
      ++at_;
      find_stop();
      return Fetched::kQuoted;
    case Hazard::kCloseQuote: return replace_pair(" .\n", byte);
    case Hazard::kOpenAnnotation: return replace_pair(",[", byte);
    case Hazard::kCloseAnnotation: return replace_pair(" ]", byte);
    default: part_ended_ = true;
  }
  if (hazard_ == Hazard::kNul) throw mistake("unexpected NUL byte", "RDF files are UTF-8 text");
  if (hazard_ == Hazard::kNotQuotable)
    throw mistake(fmt::format("unexpected '{}' in a quoted triple", *at_), kQuotedTripleHint);
  if (hazard_ == Hazard::kInAnnotation) throw mistake(fmt::format("expected '|}}', not '{}'", *at_));
  throw mistake(fmt::format("brackets are nested more than {} deep", TurtleScanner::kMaxDepth));
}

Feed::Fetched Feed::replace_pair(std::string_view text, char& byte) {
  stop_ = at_ += 2;
  inserted_ = text;
  return fetch_inserted(byte);
}

// Serd has had the `<` of the IRI: the first of `<<`.
void Feed::replace_quoted(std::string stand_in) {
  if (inserted_.empty()) throw mistake("expected '>>'", kQuotedTripleHint);
  hazard_ = Hazard::kNone;
  inserted_ = std::move(stand_in += '>');
  inserted_at_ = 0;
}

// An undecided byte stays. False if no more come.
bool Feed::refill() {
  const std::size_t kept = end_ - at_;
  place_.pass({begin(), at_});
  std::memmove(buffer_.data(), at_ - 1, 1 + kept);
  at_ = stop_ = begin();
  end_ = at_ + kept;
  end_ += std::exchange(started_, true) ? bytes_.read(buffer_.data() + 1 + kept, kBufferSize - kept)
                                        : read_head();
  return end_ != at_ + kept;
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
  if (!line_based_) return scan(end_);
  const auto* const line_end = static_cast<const char*>(std::memchr(at_, '\n', end_ - at_));
  const char* const end = line_end != nullptr ? line_end + 1 : end_;
  if (!scans_line_ &&
      (line_end == nullptr || std::string_view(at_, end).find("<<") != std::string_view::npos)) {
    scans_line_ = true;
    scanner_ = TurtleScanner(true);
  }
  stop_ = end;
  if (scans_line_) scan(end);
  part_ends_at_stop_ = line_end != nullptr && stop_ == end;
}

void Feed::scan(const char* end) {
  const TurtleScanner::Finding finding = scanner_.scan(at_, end);
  part_ends_at_stop_ = finding.hazard == Hazard::kEnd;
  stop_ = finding.at + (part_ends_at_stop_ ? 1 : 0);
  hazard_ = finding.hazard;
}

Mistake Feed::mistake(std::string_view cause, const std::string& hint, std::string_view token) const {
  const std::string_view before(begin(), std::max(begin(), position()));
  Place place = place_;
  place.pass(before.substr(0, before.rfind(token)));
  return {fmt::format("{}:{}:{}", document_.name, place.line, place.column), place.line, std::string(cause),
          hint};
}

}  // namespace semcep::rdf
