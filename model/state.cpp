#include "model/state.h"

#include <algorithm>
#include <bit>

#include "model/attribute_kind.h"
#include "model/diagnostic.h"
#include "model/iri.h"
#include "model/lexical.h"

namespace semcep::model {
namespace {

// What a value starts with. These numbers are a stored format.
enum Tag : std::uint8_t {
  kNothing = 0,
  kFalse = 1,
  kTrue = 2,
  kInteger = 3,
  kDecimal = 4,
  kDouble = 5,
  kDateTime = 6,
  kDuration = 7,
  kString = 8,
  kIri = 9,
  kBlank = 10,
  kLiteral = 11,
  kTriple = 12,
  kFirstRepeat = 32,  // and above: the term that was spelled as the nth
};

static_assert(static_cast<int>(AttributeType::kIri) == 6 && static_cast<int>(AttributeType::kAny) == 7,
              "saved events have the numbers of their types, so new ones go at the end");

// By its spelling. Unbound if that is no value of the type.
Value converted(Value value, AttributeType type, TermTable& terms) {
  if (!value.is_bound() || type == AttributeType::kAny) return value;
  const std::string text = terms.lexical_form(value);
  const Kind kind = kind_of(type);
  if (kind == Kind::kString) return terms.string(text);
  if (kind == Kind::kIri) return has_scheme(text) && is_writable_iri(text) ? terms.iri(text) : Value();
  const Value read = literal_value(text, inline_datatype(kind));
  return read.kind() == kind ? read : Value();
}

}  // namespace

void StateWriter::number(std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes_ += static_cast<char>(number | 0x80);
  bytes_ += static_cast<char>(number);
}

void StateWriter::integer(std::int64_t integer) {
  number(static_cast<std::uint64_t>(integer) << 1 ^ static_cast<std::uint64_t>(integer >> 63));
}

void StateWriter::text(std::string_view text) {
  number(text.size());
  bytes_ += text;
}

void StateWriter::value(Value value) {
  if (value.is_interned()) {
    if (value.id() >= places_.size()) places_.resize(2 * std::size_t{value.id()} + 1);
    if (places_[value.id()] != 0) return number(kFirstRepeat + places_[value.id()] - 1);
    places_[value.id()] = ++spelled_;
  }
  const auto tagged_integer = [&](Tag tag) {
    number(tag);
    integer(value.as_integer());
  };
  const auto tagged_text = [&](Tag tag) {
    number(tag);
    text(terms_->text(value));
  };
  switch (value.kind()) {
    case Kind::kUnbound: return number(kNothing);
    case Kind::kBoolean: return number(value.as_boolean() ? kTrue : kFalse);
    case Kind::kInteger: return tagged_integer(kInteger);
    case Kind::kDouble: return tagged_integer(kDouble);
    case Kind::kDateTime: return tagged_integer(kDateTime);
    case Kind::kDuration: return tagged_integer(kDuration);
    case Kind::kString: return tagged_text(kString);
    case Kind::kIri: return tagged_text(kIri);
    case Kind::kBlank: return tagged_text(kBlank);
    case Kind::kTriple: return tagged_text(kTriple);
    case Kind::kDecimal: tagged_integer(kDecimal); return number(value.as_decimal().scale);
    case Kind::kLiteral:
      std::string scratch;
      const TermView term = terms_->view(value, scratch);
      tagged_text(kLiteral);
      text(term.datatype);
      return text(term.language);
  }
}

void StateWriter::values(std::span<const Value> values) {
  number(values.size());
  for (const Value each : values) value(each);
}

void StateWriter::table(const Table& table) {
  number(table.size());
  values(table.cells());
  if (table.empty()) number(table.width());
}

void StateWriter::events(const EventBatch& batch, std::size_t begin, const Schema& schema) {
  number(batch.size() - begin);
  if (begin == batch.size()) return;
  for (std::size_t row = begin; row < batch.size(); ++row) {
    integer(batch.times[row]);
    number(batch.lines[row]);
  }
  number(schema.attributes.size());
  for (std::size_t column = 0; column < schema.attributes.size(); ++column) {
    text(schema.attributes[column].name);
    number(static_cast<std::uint64_t>(schema.attributes[column].type));
    for (const Value each : std::span(batch.columns[column]).subspan(begin)) value(each);
  }
}

void StateReader::fail() { throw DataError("the saved state cannot be read: it is damaged"); }

std::uint64_t StateReader::number() {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
  fail();
}

std::size_t StateReader::number_below(std::size_t limit) {
  const std::uint64_t found = number();
  if (found >= limit) fail();
  return found;
}

std::int64_t StateReader::integer() {
  const std::uint64_t folded = number();
  return static_cast<std::int64_t>(folded >> 1 ^ -(folded & 1));
}

std::string_view StateReader::text() {
  const std::uint64_t size = number();
  if (size > rest_.size()) fail();
  const std::string_view text = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return text;
}

Value StateReader::value() {
  const std::uint64_t tag = number();
  switch (tag) {
    case kNothing: return {};
    case kFalse:
    case kTrue: return Value::boolean(tag == kTrue);
    case kInteger: return Value::integer(integer());
    case kDecimal: return Value::decimal({integer(), static_cast<int>(number_below(Decimal::kMaxScale + 1))});
    case kDouble: return Value::real(std::bit_cast<double>(integer()));
    case kDateTime: return Value::date_time(integer());
    case kDuration: return Value::duration(integer());
    case kString: return spelled_.emplace_back(terms_->string(text()));
    case kIri: return spelled_.emplace_back(terms_->iri(text()));
    case kBlank: return spelled_.emplace_back(terms_->blank(text()));
    case kLiteral: return spelled_.emplace_back(terms_->intern({TermType::kLiteral, text(), text(), text()}));
    case kTriple: return spelled_.emplace_back(terms_->intern({TermType::kTriple, text()}));
    default:
      if (tag < kFirstRepeat || tag - kFirstRepeat >= spelled_.size()) fail();
      return spelled_[tag - kFirstRepeat];
  }
}

std::vector<Value> StateReader::values() {
  std::vector<Value> values(count());
  for (Value& each : values) each = value();
  return values;
}

Table StateReader::table() {
  const std::size_t rows = number();
  const std::vector<Value> cells = values();
  if (rows == 0) return Table(number());
  if (cells.size() % rows != 0) fail();
  Table table(cells.size() / rows, rows);
  std::ranges::copy(cells, table[0].data());
  return table;
}

EventBatch StateReader::events(const Schema& schema) {
  EventBatch batch;
  batch.columns.resize(schema.attributes.size());
  batch.resize(count());
  if (batch.size() == 0) return batch;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    batch.times[row] = integer();
    batch.lines[row] = number();
  }
  // The hidden attributes of an RDF stream have no names, and go by their order.
  auto unnamed = schema.attributes.begin();
  for (std::size_t left = count(); left > 0; --left) {
    const std::string_view name = text();
    const auto attribute = std::ranges::find(name.empty() ? unnamed : schema.attributes.begin(),
                                             schema.attributes.end(), name, &Attribute::name);
    if (name.empty() && attribute != schema.attributes.end()) unnamed = attribute + 1;
    const std::uint64_t type = number();
    std::vector<Value> column(batch.size());
    for (Value& each : column) each = value();
    if (attribute == schema.attributes.end()) continue;
    if (static_cast<std::uint64_t>(attribute->type) != type) {
      for (Value& each : column) each = converted(each, attribute->type, *terms_);
    }
    batch.columns[attribute - schema.attributes.begin()] = std::move(column);
  }
  for (std::size_t row = 0; schema.time_attribute && row < batch.size(); ++row)
    batch.columns[*schema.time_attribute][row] = Value::date_time(batch.times[row]);
  return batch;
}

}  // namespace semcep::model
