#include "connectors/cells/column_reader.h"

#include <algorithm>

#include "connectors/cells/digits.h"
#include "connectors/cells/encoding.h"
#include "connectors/cells/number_text.h"
#include "model/lexical.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using model::AttributeType;
using model::Value;

constexpr Problem kNoBoolean{"is neither true nor false"};
constexpr Problem kNoIri{"is not an IRI",
                         "declare a STRING, and compute the IRI from it: <http://example.org/{id}>"};
constexpr Problem kStructure{"is an object or an array", R"(reach into an object with FROM "outer.inner")"};

// `mark` is 0 while the decimal mark is unknown.
template <AttributeType type>
[[gnu::always_inline]] inline bool read_plain_number(std::string_view text, char mark, Value& value) {
  const bool negative = text.size() > 1 && text.front() == '-';
  if (negative) [[unlikely]]
    text.remove_prefix(1);
  model::Decimal number;
  if (!read_fixed_point(text, mark, number) || (mark == 0 && number.scale != 0)) return false;
  if constexpr (type == AttributeType::kDouble) {
    // Both operands are exact, so the quotient is rounded correctly.
    if (number.units > std::int64_t{1} << 53) return false;
    const double real = static_cast<double>(number.units) /
                        static_cast<double>(static_cast<std::int64_t>(digits::kPowersOfTen[number.scale]));
    value = Value::real(negative ? -real : real);
    return true;
  }
  if (negative) number.units = -number.units;
  if (type == AttributeType::kInteger && number.scale == 0) {
    value = Value::integer(number.units);
    return true;
  }
  value = Value::decimal(number);
  if (type == AttributeType::kDecimal) return true;
  const model::Decimal shortest = value.as_decimal();
  value = Value::integer(shortest.units);
  return shortest.scale == 0;
}

// `unit` is 0 where the size tells it.
bool read_plain_epoch(std::string_view text, model::Duration unit, model::Time& time) {
  std::uint64_t count = 0;
  return read_digits(text, count) && count < model::kForever &&
         !__builtin_mul_overflow(static_cast<std::int64_t>(count), unit != 0 ? unit : epoch_unit(count),
                                 &time);
}

char spelling_of(Choice mark) {
  if (mark == Choice::kDecimalPoint) return '.';
  return mark == Choice::kDecimalComma ? ',' : '\0';
}

}  // namespace

Reading<Value> read_boolean(std::string_view text) {
  const auto among = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return model::equal_ignoring_case(word, text); });
  };
  // Spreadsheets write them in their own language.
  if (among({"true", "1", "t", "yes", "y", "1.0", "wahr", "waar", "vrai", "vero", "verdadero", "verdadeiro"}))
    return Value::boolean(true);
  if (among({"false", "0", "f", "no", "n", "0.0", "falsch", "onwaar", "faux", "falso"}))
    return Value::boolean(false);
  return means_missing(text) ? Reading(Value()) : &kNoBoolean;
}

bool may_be_iri(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char c) {
    return c <= ' ' || std::string_view("<>\"{}|^`\\").find(static_cast<char>(c)) != std::string_view::npos;
  });
}

ColumnReader::ColumnReader(const model::Schema& schema, std::size_t attribute, PointHabit habit,
                           model::TermTable& terms)
    : attribute_(attribute), type_(schema.attributes[attribute].type), habit_(habit) {
  const model::Attribute& declared = schema.attributes[attribute];
  switch (type_) {
    case AttributeType::kTimestamp: times_.emplace(declared); break;
    case AttributeType::kIri: terms_.emplace(terms, model::Kind::kIri); break;
    case AttributeType::kString:
    case AttributeType::kAny: terms_.emplace(terms, model::Kind::kString); break;
    case AttributeType::kBoolean: break;
    default:
      if (!declared.format.empty()) declared_mark_.emplace(decimal_mark_of(declared));
  }
}

[[gnu::flatten]] void ColumnReader::read_each(std::span<const Cell> cells, std::span<Value> values,
                                              auto quick, auto careful) {
  const auto read_odd = [&](std::size_t row) __attribute__((noinline)) {
    const Cell cell = cells[row];
    Reading<Value> reading = Value();
    if (cell.kind != Cell::Kind::kAbsent) {
      reading = cell.kind == Cell::Kind::kStructure ? &kStructure : careful(cell, row);
    }
    values[row] = reading.value;
    if (reading.problem != nullptr) bad_cells_.push_back({row, reading.problem});
  };
  const Cell* const end = cells.data() + cells.size();
  Value* value = values.data();
  for (const Cell* cell = cells.data(); cell != end; ++cell, ++value) {
    if (!quick(*cell, *value)) [[unlikely]]
      read_odd(cell - cells.data());
  }
}

template <AttributeType type>
void ColumnReader::read_numbers(std::span<const Cell> cells, Convention& shared_mark,
                                std::span<Value> values) {
  Convention& mark = declared_mark_ ? *declared_mark_ : shared_mark;
  const char spelling = spelling_of(mark.settled());
  read_each(
      cells, values,
      [spelling](Cell cell, Value& value) {
        return read_plain_number<type>(cell.text(), cell.kind == Cell::Kind::kNumber ? '.' : spelling, value);
      },
      [&](Cell cell, std::size_t row) {
        const bool bare = cell.kind == Cell::Kind::kNumber;
        if (type == AttributeType::kDouble && (bare || spelling == '.')) {
          const auto real = model::parse_double(cell.text());
          if (real && __builtin_isfinite(*real) != 0) return Reading(Value::real(*real));
        }
        Convention point(Choice::kDecimalPoint);
        return read_number(model::trimmed(cell.text()), type, habit_, bare ? point : mark, row);
      });
}

void ColumnReader::read_times(std::span<const Cell> cells, Conventions& conventions,
                              std::span<Value> values) {
  Convention& order = conventions.date_order(attribute_);
  Convention& digits = conventions.digits_as_time(attribute_);
  const model::Duration unit = times_->declared_unit();
  const bool since_epoch = unit != 0 || digits.settled() == Choice::kEpoch;
  read_each(
      cells, values,
      [since_epoch, unit, &times = *times_](Cell cell, Value& value) {
        model::Time time = 0;
        const bool good = since_epoch ? read_plain_epoch(cell.text(), unit, time)
                                      : times.is_in_last_minute(cell.text(), time);
        value = Value::date_time(time);
        return good;
      },
      [&](Cell cell, std::size_t row) -> Reading<Value> {
        const std::string_view text = model::trimmed(cell.text());
        if (means_missing(text)) return Value();
        const auto time = times_->read(text, order, digits, row);
        return time.problem != nullptr ? time.problem : Reading(Value::date_time(time.value));
      });
}

Reading<Value> ColumnReader::read_iri(std::string_view text) {
  if (text.starts_with('<') && text.ends_with('>')) text = text.substr(1, text.size() - 2);
  if (text.empty()) return Value();
  if (const Value known = terms_->find(text); known.is_bound()) return known;
  return may_be_iri(text) ? Reading(terms_->add(text)) : &kNoIri;
}

void ColumnReader::read_terms(std::span<const Cell> cells, std::span<Value> values) {
  terms_->refresh();
  read_each(
      cells, values,
      [&terms = *terms_](Cell cell, Value& value) {
        if (cell.kind == Cell::Kind::kAbsent || cell.kind == Cell::Kind::kStructure) return false;
        value = terms.find(cell.text());
        return value.is_bound();
      },
      [&](Cell cell, std::size_t) -> Reading<Value> {
        if (is_in_unknown_encoding(cell.text())) return &kUnknownEncoding;
        return type_ == AttributeType::kIri ? read_iri(cell.text()) : terms_->add(cell.text());
      });
}

std::span<const BadCell> ColumnReader::read(std::span<const Cell> cells, Conventions& conventions,
                                            std::span<Value> values) {
  bad_cells_.clear();
  Convention& mark = conventions.decimal_mark();
  switch (type_) {
    case AttributeType::kTimestamp: read_times(cells, conventions, values); break;
    case AttributeType::kInteger: read_numbers<AttributeType::kInteger>(cells, mark, values); break;
    case AttributeType::kDecimal: read_numbers<AttributeType::kDecimal>(cells, mark, values); break;
    case AttributeType::kDouble: read_numbers<AttributeType::kDouble>(cells, mark, values); break;
    case AttributeType::kBoolean:
      read_each(
          cells, values, [](Cell, Value&) { return false; },
          [](Cell cell, std::size_t) { return read_boolean(model::trimmed(cell.text())); });
      break;
    default: read_terms(cells, values);
  }
  return bad_cells_;
}

}  // namespace semcep::connectors
