#include "engine/shard/file_pieces.h"

#include <algorithm>

#include "connectors/input/chunk_reader.h"
#include "connectors/live/decoder.h"

namespace semcep::engine::shard {

using connectors::Choice;
using connectors::Chunk;
using connectors::kLongestRecord;

std::string_view File::text_in(std::string_view start) const {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    throw model::DataError(name + ": on Flink, a file cannot be in UTF-16",
                           "convert it: iconv -f UTF-16 -t UTF-8");
  if (start.starts_with("\xFD"
                        "7zXZ") ||
      start.starts_with("PK\x03\x04"))
    throw model::DataError(name + ": xz and zip files cannot be read",
                           "unpack it, or use gzip, bzip2 or zstd");
  return connectors::without_byte_order_mark(start);
}

connectors::SourceOptions reporting_options(const RunOptions& options) {
  return {.skip_rejects = options.skip_rejects, .on_reject = options.on_reject, .notify = options.notify};
}

FilePieces::FilePieces(File file, const model::Schema& schema, const RunOptions& options,
                       model::TermTable& terms)
    : file_(std::move(file)),
      schema_(schema),
      terms_(terms),
      options_(reporting_options(options)),
      reporter_(file_.name, options_),
      conventions_(schema.attributes.size()) {}

std::vector<std::size_t> FilePieces::next(FilePlace& place, const ReadBytes& read, Chunk& chunk) {
  if (!layout_) begin(place, read);
  if (!cut(rest_, read, chunk)) throw connectors::record_too_long(file_.name, place.line);
  parse(chunk, read);
  std::vector<std::size_t> good = sift(chunk, place);
  place.offset = rest_.offset;
  place.line += chunk.line_count;
  place.is_end = chunk.last;
  if (chunk.last) finish();
  return good;
}

void FilePieces::begin(FilePlace& place, const ReadBytes& read) {
  while (!layout_) {
    if (!extend(rest_, read)) throw connectors::record_too_long(file_.name, 1);
    const std::string_view text = file_.text_in(rest_.text);
    layout_ =
        connectors::detect_layout({.name = file_.name, .text = text, .complete = rest_.has_ended}, schema_);
    if (layout_) body_ = rest_.text.size() - text.size() + layout_->body;
  }
  const bool resumes = place.offset > 0;
  present_.assign(connectors::inputs_of(schema_).size(), resumes || layout_->has_header);
  if (place.newest != model::kDawn) reporter_.event_follows();
  if (resumes) {
    rest_ = {place.offset};
    return;
  }
  rest_.offset = body_;
  rest_.text.erase(0, body_);
  place.line = layout_->first_line;
  if (options_.notify) std::ranges::for_each(layout_->notes, options_.notify);
}

// False if that would make it longer than any record. It is scanned again each time, so it doubles.
bool FilePieces::extend(Rest& rest, const ReadBytes& read) const {
  const std::size_t known = rest.text.size();
  if (known > kLongestRecord) return false;
  const std::size_t wanted = std::min(std::max(file_.piece_size, known), kLongestRecord + 1 - known);
  rest.text += read(rest.offset + known, wanted);
  rest.has_ended = rest.text.size() < known + wanted;
  return true;
}

// Moves whole records into the chunk; the last chunk gets what is left. False if a record is too long.
bool FilePieces::cut(Rest& rest, const ReadBytes& read, Chunk& chunk) const {
  std::size_t whole = 0;
  for (;;) {
    chunk.buffer.resize(std::max(chunk.buffer.size(), rest.text.size() + 2 * connectors::kPadding));
    chunk.size = rest.text.copy(chunk.buffer.data(), rest.text.size());
    whole = layout_->format->whole_records(chunk.text());
    if (whole > 0 || rest.has_ended) break;
    if (!extend(rest, read)) return false;
  }
  chunk.last = whole == 0;
  if (!chunk.last) chunk.size = whole;
  rest.offset += chunk.size;
  rest.text = rest.text.substr(chunk.size);
  rest.text.shrink_to_fit();  // a task may have thousands of files under way
  const char line_end = layout_->format->line_end();
  if (chunk.last && !chunk.text().ends_with(line_end)) chunk.buffer[chunk.size++] = line_end;
  return true;
}

// The first value of the file that tells a spelling decides, so a search starts there, also after a restart.
void FilePieces::parse(Chunk& chunk, const ReadBytes& read) {
  connectors::ChunkParser parser(schema_, *layout_, connectors::Reach::kAll, terms_);
  chunk.conventions = conventions_;
  parser.parse(chunk);
  bool has_changed = false;
  for (std::size_t question = 0; question < conventions_.all.size(); ++question) {
    const connectors::Convention& found = chunk.conventions.all[question];
    if (!found.needed() && found.evidence() == Choice::kOpen) continue;
    search(question, read);
    has_changed = true;
  }
  if (!has_changed) return;
  chunk.conventions = conventions_;
  parser.parse(chunk);
}

bool FilePieces::is_open(std::size_t question) const {
  return conventions_.all[question].settled() == Choice::kOpen;
}

void FilePieces::search(std::size_t question, const ReadBytes& read) {
  connectors::ChunkParser parser(schema_, *layout_, connectors::Reach::kNoTerms, terms_);
  Rest rest{body_};
  for (Chunk chunk; is_open(question) && !chunk.last && cut(rest, read, chunk);) {
    chunk.conventions = conventions_;
    parser.parse(chunk);
    for (std::size_t each = 0; each < conventions_.all.size(); ++each) {
      if (is_open(each))
        conventions_.all[each] = connectors::Convention(chunk.conventions.all[each].evidence());
    }
  }
  if (is_open(question)) conventions_.all[question] = connectors::Convention(Choice::kUntold);
}

std::vector<std::size_t> FilePieces::sift(Chunk& chunk, FilePlace& place) {
  std::vector<std::size_t> good;
  good.reserve(chunk.events.size());
  std::size_t row = 0;
  const auto take_events_to = [&](std::size_t end) {
    for (; row < end; ++row) {
      reporter_.event_follows();
      const model::Time time = chunk.events.times[row];
      if (file_.is_late(time, place)) {
        reporter_.report_late(place.line + chunk.events.lines[row], chunk.extents[row].in(chunk.text()), time,
                              place.newest);
      } else {
        place.newest = std::max(place.newest, time);
        good.push_back(row);
      }
    }
  };
  for (connectors::Interruption& each : chunk.interruptions) {
    take_events_to(each.row);
    each.line += place.line;
    if (each.kind == connectors::Remark::Kind::kHeartbeat) {
      place.newest = std::max(place.newest, each.time);
    } else {
      reporter_.report(each, each.extent.in(chunk.text()));
    }
  }
  take_events_to(chunk.events.size());
  for (std::size_t input = 0; input < present_.size(); ++input)
    present_[input] = present_[input] || chunk.present[input];
  return good;
}

void FilePieces::finish() {
  std::vector<std::string> absent;
  for (std::size_t at = 0; const connectors::Input& input : connectors::inputs_of(schema_)) {
    if (!present_[at++]) absent.push_back(input.column.name);
  }
  reporter_.finish(absent);
}

}  // namespace semcep::engine::shard
