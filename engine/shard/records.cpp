#include "engine/shard/records.h"

#include <array>
#include <bit>
#include <cstring>

#include "model/diagnostic.h"

namespace semcep::engine::shard {
namespace {

using model::Kind;
using model::Value;

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kInputAt = 4;
constexpr std::size_t kTimeAt = 8;
constexpr std::size_t kRankAt = 16;
constexpr std::size_t kHeadSize = 24;

template <class Number>
Number load(const char* at) {
  Number number;
  std::memcpy(&number, at, sizeof number);
  return number;
}

void put(std::string& out, auto... fields) {
  std::array<char, (sizeof fields + ...)> bytes;
  char* at = bytes.data();
  ((std::memcpy(at, &fields, sizeof fields), at += sizeof fields), ...);
  out.append(bytes.data(), bytes.size());
}

[[noreturn]] void fail() { throw model::DataError("the records of events are malformed"); }

bool is_in_record(const model::Schema& schema, std::size_t attribute) {
  return !schema.attributes[attribute].computed && attribute != schema.time_attribute;
}

void put_value(std::string& out, Value value, const model::TermTable& terms) {
  switch (value.kind()) {
    case Kind::kUnbound: return put(out, Tag::kUnbound);
    case Kind::kBoolean: return put(out, value.as_boolean() ? Tag::kTrue : Tag::kFalse);
    case Kind::kInteger: return put(out, Tag::kInteger, value.as_integer());
    case Kind::kDouble: return put(out, Tag::kDouble, value.as_double());
    case Kind::kDateTime: return put(out, Tag::kTime, value.as_time());
    case Kind::kDecimal:
      return put(out, Tag::kDecimal, value.as_integer(), static_cast<std::uint8_t>(value.as_decimal().scale));
    default:
      const std::string_view text = terms.text(value);
      put(out, Tag::kText, static_cast<std::uint32_t>(text.size()));
      out += text;
  }
}

// With its tag.
std::size_t size_of_value(const char* tag) {
  switch (load<Tag>(tag)) {
    case Tag::kUnbound:
    case Tag::kFalse:
    case Tag::kTrue: return 1;
    case Tag::kInteger:
    case Tag::kDouble:
    case Tag::kTime: return 9;
    case Tag::kText: return std::size_t{5} + load<std::uint32_t>(tag + 1);
    case Tag::kDecimal:
      if (load<std::uint8_t>(tag + 9) <= model::Decimal::kMaxScale) return 10;
  }
  fail();
}

// Unbound for a text.
Value value_at(const char* tag) {
  switch (load<Tag>(tag)) {
    case Tag::kFalse: return Value::boolean(false);
    case Tag::kTrue: return Value::boolean(true);
    case Tag::kInteger: return Value::integer(load<std::int64_t>(tag + 1));
    case Tag::kDouble: return Value::real(load<double>(tag + 1));
    case Tag::kTime: return Value::date_time(load<model::Time>(tag + 1));
    case Tag::kDecimal: return Value::decimal({load<std::int64_t>(tag + 1), load<std::uint8_t>(tag + 9)});
    default: return {};
  }
}

}  // namespace

void write_record(std::string& out, std::size_t input, const model::Schema& schema,
                  const model::EventBatch& events, std::size_t row, std::uint64_t rank,
                  const model::TermTable& terms) {
  const std::size_t begin = out.size();
  put(out, std::uint32_t{0}, static_cast<std::uint32_t>(input), events.times[row], rank);
  for (std::size_t attribute = 0; attribute < schema.attributes.size(); ++attribute) {
    if (is_in_record(schema, attribute)) put_value(out, events.columns[attribute][row], terms);
  }
  const auto size = static_cast<std::uint32_t>(out.size() - begin);
  std::memcpy(out.data() + begin, &size, sizeof size);
}

model::Time Records::Part::time(std::size_t row) const {
  return load<model::Time>(records_[row].data() + kTimeAt);
}
std::uint64_t Records::Part::rank(std::size_t row) const {
  return load<std::uint64_t>(records_[row].data() + kRankAt);
}

// The padding lets a value's size be read before it is known to lie within the record.
void Records::Part::add(std::string_view record) {
  records_.push_back(record);
  std::size_t at = kHeadSize;
  for (std::size_t attribute = 0; attribute < schema_.attributes.size(); ++attribute) {
    const bool is_there = is_in_record(schema_, attribute);
    tags_.push_back(is_there ? record.data() + at : nullptr);
    if (is_there) at += size_of_value(tags_.back());
    if (at > record.size()) fail();
  }
  if (at != record.size()) fail();
}

void Records::Part::read(std::size_t attribute, std::size_t first, Cells& cells) const {
  const std::span<Value> values = cells.values();
  for (std::size_t row = 0; row < values.size(); ++row) {
    const char* const tag = tags_[(first + row) * schema_.attributes.size() + attribute];
    values[row] = tag == nullptr ? Value::date_time(time(first + row)) : value_at(tag);
    if (tag != nullptr && load<Tag>(tag) == Tag::kText)
      cells.texts()[row] = connectors::Cell({tag + 5, load<std::uint32_t>(tag + 1)});
  }
}

Records::Records(const std::vector<const model::Schema*>& inputs) {
  parts_.reserve(inputs.size());
  for (const model::Schema* schema : inputs) parts_.emplace_back(*schema);
}

void Records::assign(std::string_view records) {
  for (Part& part : parts_) {
    part.records_.clear();
    part.tags_.clear();
  }
  bytes_.assign(records).append(connectors::kPadding, '\0');
  for (std::string_view rest(bytes_.data(), records.size()); !rest.empty();) {
    const auto size = load<std::uint32_t>(rest.data());
    const auto input = load<std::uint32_t>(rest.data() + kInputAt);
    if (size < kHeadSize || size > rest.size() || input >= parts_.size()) fail();
    parts_[input].add(rest.substr(0, size));
    rest.remove_prefix(size);
  }
}

}  // namespace semcep::engine::shard
