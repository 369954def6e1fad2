// Messages of one format are joined into a chunk, a record to a line, and parsed together. One that could run
// on into the next is rejected before it gets there.
#include "connectors/live/text_decoder.h"

#include <algorithm>
#include <map>

#include "connectors/formats/json_format.h"
#include "connectors/limits.h"
#include "connectors/live/csv_columns.h"
#include "connectors/live/message_parser.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kChunkSize = std::size_t{64} << 10;
constexpr std::size_t kMostParsers = 32;

// A stream that numbers its columns still takes heartbeats, and JSON by the names of its attributes.
Layout json_lines_for(model::Schema schema) {
  for (model::Attribute& attribute : schema.attributes) {
    for (model::InputColumn& column : attribute.from) {
      if (column.number != 0) column = {attribute.name};
    }
  }
  return json_layout(Family::kJsonLines, {}, schema);
}

Family family_of_payload(std::string_view payload) {
  const char first = model::trimmed(payload).front();
  if (first != '{' && first != '[') return Family::kCsv;
  return *family_of({.text = payload, .complete = true});
}

// The error's own place is that in a text of one line.
Remark remark_of(const model::DataError& error) {
  constexpr std::string_view kHint = "\nhint: ";
  std::string_view text = error.what();
  text.remove_prefix(text.find(": ") + 2);
  const std::size_t hint = text.find(kHint);
  return {.reason = "in the header, " + std::string(text.substr(0, hint)),
          .hint = std::string(hint == kNone ? "" : text.substr(hint + kHint.size()))};
}

bool has_evidence(const Convention& convention) { return convention.evidence() != Choice::kOpen; }

class TextDecoder final : public Decoder {
 public:
  TextDecoder(const model::Schema& schema, model::TermTable& terms)
      : schema_(schema),
        terms_(terms),
        payload_schema_(payload_schema(schema)),
        reads_payload_(!inputs_of(payload_schema_).empty()),
        columns_(payload_schema_),
        json_(schema, json_lines_for(payload_schema_), terms) {}

  void decode(std::span<const Message> messages, Precedent& precedent, const TakeChunk& take) override {
    precedent_ = &precedent;
    take_ = &take;
    text_.clear();
    parts_.clear();
    csv_ = nullptr;
    for (const Message& message : messages) {
      add(message);
      if (text_.size() >= kChunkSize) flush();
    }
    flush();
  }

 private:
  struct CsvParser {
    std::unique_ptr<MessageParser> parser;
    Remark fault;  // of the header, if there is no parser
  };

  void add(const Message& message) {
    std::string_view payload = without_byte_order_mark(message.payload);
    if (payload.ends_with('\n')) payload.remove_suffix(1);
    const bool is_whole = !message.is_too_long && payload.size() <= kLongestRecord;
    if (is_whole && payload.starts_with('{') && payload.find('\n') == kNone && reads_payload_) [[likely]]
      return append(json_, payload, message);
    if (is_whole && precedent_->is_cut_into_lines && model::trimmed(payload).empty()) return;
    if (!reads_payload_) return append(json_, "{}", message);
    if (auto fault = fault_of(message)) return reject(std::move(*fault), message);
    switch (const Family family = family_of_payload(payload)) {
      case Family::kCsv: return add_rows(payload, message);
      case Family::kJsonLines: return append(json_, payload, message);
      default: return add_elements(payload, family, message);
    }
  }

  void add_elements(std::string_view payload, Family family, const Message& message) {
    scratch_.clear();
    bool is_whole = family != Family::kJsonArray || model::trimmed(payload).ends_with(']');
    for (auto [begin, end] = next_json_element(payload, 0); begin != kNone && is_whole;
         std::tie(begin, end) = next_json_element(payload, end)) {
      is_whole = end != kNone;
      const std::size_t start = scratch_.size();
      scratch_.append(payload.substr(begin, end - begin));
      std::replace(scratch_.begin() + start, scratch_.end(), '\n', ' ');
      scratch_ += '\n';
    }
    if (!is_whole) return reject({.reason = "malformed JSON: a quote or a bracket is never closed"}, message);
    append(json_, scratch_, message);
  }

  void add_rows(std::string_view rows, const Message& message) {
    while (rows.starts_with('\n') || rows.starts_with('\r')) rows.remove_prefix(1);
    std::string_view first = rows.substr(0, rows.find('\n'));
    if (take_header(model::trimmed(first))) {
      rows.remove_prefix(std::min(rows.size(), first.size() + 1));
      if (rows.empty()) return;
      first = rows.substr(0, rows.find('\n'));
    }
    const CsvParser& csv = parser_for(first);
    if (!csv.parser) return reject(csv.fault, message);
    if (rows.find('"') != kNone) {
      scratch_.assign(rows) += '\n';
      if (csv.parser->format().whole_records(scratch_) != scratch_.size())
        return reject({.reason = "a quote is never closed"}, message);
    }
    append(*csv.parser, rows, message);
  }

  bool take_header(std::string_view row) {
    if (row == precedent_->header) return true;
    const bool is_first = !precedent_->has_rows && !row.starts_with('#');
    precedent_->has_rows |= is_first;
    if (!columns_.is_header(row, is_first)) return false;
    precedent_->header = row;
    csv_ = nullptr;
    return true;
  }

  const CsvParser& parser_for(std::string_view row) {
    const bool has_header = !precedent_->header.empty() && columns_.has_names();
    const RowShape shape = has_header ? RowShape() : columns_.shape_of(row);
    if (csv_ != nullptr && shape == shape_) return *csv_;
    if (csv_parsers_.size() > kMostParsers) {
      flush();
      csv_parsers_.clear();
    }
    const auto [found, is_new] =
        csv_parsers_.try_emplace({has_header ? precedent_->header : "", shape.separator, shape.width});
    shape_ = shape;
    csv_ = &found->second;
    if (!is_new) return *csv_;
    try {
      csv_->parser = std::make_unique<MessageParser>(
          schema_, has_header ? columns_.layout_of(precedent_->header) : columns_.layout_of(shape), terms_);
    } catch (const model::DataError& error) {
      csv_->fault = remark_of(error);
    }
    return *csv_;
  }

  void append(MessageParser& parser, std::string_view records, const Message& message) {
    if (parser_ != &parser) flush();
    parser_ = &parser;
    text_.append(records) += '\n';
    parts_.push_back({static_cast<std::uint32_t>(text_.size()), &message});
  }

  void reject(Remark remark, const Message& message) {
    flush();
    clear(chunk_);
    append_remark(chunk_, std::move(remark), message.number, message.payload);
    (*take_)(chunk_);
  }

  void flush() {
    if (parts_.empty()) return;
    parse(text_, parts_, precedent_->conventions);
    if (std::ranges::none_of(chunk_.conventions.all, has_evidence)) {
      settle_and_give(text_, parts_);
    } else {
      // Evidence must not reach back to an earlier message, which might as well have come in another batch.
      for (std::uint32_t begin = 0; const MessagePart& part : parts_) {
        const std::string_view text = Extent{std::exchange(begin, part.end), part.end}.in(text_);
        const MessagePart alone{static_cast<std::uint32_t>(text.size()), part.message};
        parse(text, {&alone, 1}, precedent_->conventions);
        settle_and_give(text, {&alone, 1});
      }
    }
    text_.clear();
    parts_.clear();
  }

  void parse(std::string_view text, std::span<const MessagePart> parts, const Conventions& conventions) {
    if (chunk_.buffer.size() < text.size() + kPadding) chunk_.buffer.resize(text.size() + kPadding);
    std::ranges::copy(text, chunk_.buffer.data());
    chunk_.size = text.size();
    chunk_.conventions = conventions;
    parser_->parse(chunk_, parts);
  }

  // For a chunk that has just been parsed.
  void settle_and_give(std::string_view text, std::span<const MessagePart> parts) {
    const auto is_in_question = [](const Convention& each) { return has_evidence(each) || each.needed(); };
    if (std::ranges::any_of(chunk_.conventions.all, is_in_question)) {
      const Conventions found = chunk_.conventions;
      Conventions answers = precedent_->conventions;
      for (std::size_t question = 0; question < found.all.size(); ++question) {
        const Convention& each = found.all[question];
        if (is_in_question(each))
          answers.all[question] = Convention(has_evidence(each) ? each.evidence() : Choice::kUntold);
      }
      parse(text, parts, answers);
      // A message that gives no event settles nothing for the others.
      for (std::size_t question = 0; question < found.all.size() && chunk_.events.size() != 0; ++question) {
        if (has_evidence(found.all[question])) precedent_->conventions.all[question] = answers.all[question];
      }
    }
    (*take_)(chunk_);
  }

  const model::Schema& schema_;
  model::TermTable& terms_;
  model::Schema payload_schema_;
  bool reads_payload_;
  CsvColumns columns_;
  MessageParser json_;
  std::map<std::tuple<std::string, char, std::size_t>, CsvParser> csv_parsers_;  // by header or shape
  Chunk chunk_;
  std::string scratch_;

  // Of the call at hand.
  Precedent* precedent_ = nullptr;
  const TakeChunk* take_ = nullptr;
  CsvParser* csv_ = nullptr;  // the last that was asked for
  RowShape shape_;
  MessageParser* parser_ = nullptr;  // for `text_`
  std::string text_;
  std::vector<MessagePart> parts_;
};

}  // namespace

std::unique_ptr<Decoder> make_text_decoder(const model::Schema& schema, model::TermTable& terms) {
  return std::make_unique<TextDecoder>(schema, terms);
}

}  // namespace semcep::connectors
