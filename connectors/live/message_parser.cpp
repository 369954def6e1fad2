#include "connectors/live/message_parser.h"

#include <algorithm>

#include "model/text.h"

namespace semcep::connectors {
namespace {

using Field = std::string_view Message::*;

// Null for a column of the payload.
Field field_of(const model::InputColumn& column) {
  const std::string_view name = model::trimmed(column.name);
  if (name == "@topic") return &Message::topic;
  return name == "@key" ? &Message::key : nullptr;
}

// Finds the messages of records that are asked for in order.
class PartCursor {
 public:
  explicit PartCursor(std::span<const MessagePart> parts) : part_(parts.data()) {}

  const Message& message_of(Extent record) {
    while (part_->end <= record.begin) ++part_;
    return *part_->message;
  }

 private:
  const MessagePart* part_;
};

// Adds the topic and the key to the cells of the payload.
class EnvelopeSplitter final : public RecordSplitter {
 public:
  EnvelopeSplitter(std::unique_ptr<RecordSplitter> payload, const std::vector<Field>& fields,
                   const std::span<const MessagePart>& parts)
      : payload_(std::move(payload)), fields_(fields), parts_(parts) {}

  void split(std::string_view text, bool last, Records& records) override {
    payload_->split(text, last, records);
    records_ = &records;
    store_.clear();
  }

  const std::vector<Cell>& cells(std::size_t input) override {
    const Field field = fields_[input];
    if (field == nullptr) return payload_->cells(std::count(fields_.data(), &fields_[input], nullptr));
    cells_.clear();
    PartCursor cursor(parts_);
    Cell cell;
    for (const Extent record : records_->extents) {
      const std::string_view text = cursor.message_of(record).*field;
      if (text != cell.text()) cell = text.empty() ? Cell() : store_.keep(text);
      cells_.push_back(cell);
    }
    return cells_;
  }

  [[nodiscard]] Remark::Kind excuse(std::string_view record) const override {
    return payload_->excuse(record);
  }

 private:
  std::unique_ptr<RecordSplitter> payload_;
  const std::vector<Field>& fields_;
  const std::span<const MessagePart>& parts_;
  const Records* records_ = nullptr;
  std::vector<Cell> cells_;
  CellStore store_;
};

class EnvelopeFormat final : public Format {
 public:
  EnvelopeFormat(std::unique_ptr<Format> payload, const model::Schema& schema,
                 const std::span<const MessagePart>& parts)
      : payload_(std::move(payload)), parts_(parts) {
    for (const Input& input : inputs_of(schema)) fields_.push_back(field_of(input.column));
  }

  [[nodiscard]] std::size_t whole_records(std::string_view text) const override {
    return payload_->whole_records(text);
  }
  [[nodiscard]] char line_end() const override { return payload_->line_end(); }
  [[nodiscard]] std::unique_ptr<RecordSplitter> make_splitter() const override {
    return std::make_unique<EnvelopeSplitter>(payload_->make_splitter(), fields_, parts_);
  }

 private:
  std::unique_ptr<Format> payload_;
  std::vector<Field> fields_;  // for each input
  const std::span<const MessagePart>& parts_;
};

}  // namespace

model::Schema payload_schema(model::Schema schema) {
  for (model::Attribute& attribute : schema.attributes) {
    const auto removed =
        std::erase_if(attribute.from, [](const auto& from) { return field_of(from) != nullptr; });
    if (removed != 0 && attribute.from.empty()) attribute.computed = true;
  }
  if (schema.time_attribute && schema.attributes[*schema.time_attribute].computed)
    schema.time_attribute.reset();
  return schema;
}

MessageParser::MessageParser(const model::Schema& schema, Layout layout, model::TermTable& terms)
    : has_time_(schema.time_attribute),
      layout_{.format = std::make_unique<EnvelopeFormat>(std::move(layout.format), schema, parts_),
              .habit = layout.habit},
      parser_(schema, layout_, Reach::kAll, terms) {}

void MessageParser::parse(Chunk& chunk, std::span<const MessagePart> parts) {
  parts_ = parts;
  parser_.parse(chunk);
  PartCursor cursor(parts);
  for (std::size_t row = 0; row < chunk.events.size(); ++row) {
    const Message& message = cursor.message_of(chunk.extents[row]);
    chunk.events.lines[row] = message.number;
    if (!has_time_) chunk.events.times[row] = message.arrival;
  }
  cursor = PartCursor(parts);
  for (Interruption& interruption : chunk.interruptions) {
    interruption.line = cursor.message_of(interruption.extent).number;
    // A feed has no end for a footer, and no later row to wait for.
    if (interruption.kind == Remark::Kind::kFatal || interruption.kind == Remark::Kind::kFooter)
      interruption.kind = Remark::Kind::kReject;
  }
}

}  // namespace semcep::connectors
