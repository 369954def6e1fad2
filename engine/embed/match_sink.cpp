#include "engine/embed/match_sink.h"

#include <algorithm>

#include <fmt/core.h>

#include "engine/job.h"
#include "model/lexical.h"
#include "model/text.h"

namespace semcep {
inline namespace v1 {
namespace {

using model::Kind;
using Shape = model::ResultColumn::Shape;

bool describes(const Output& output, const model::ResultSchema& schema) {
  return output.name == schema.event &&
         std::ranges::equal(output.columns, schema.columns, {}, {}, &model::ResultColumn::name);
}

std::size_t cells_of_element(const model::ResultColumn& column) {
  return column.shape == Shape::kArray ? 1 : column.fields.size();
}

// Dividing rounds twice once the units are too many for a double.
double nearest_double(model::Value decimal) {
  constexpr std::int64_t kExact = std::int64_t{1} << 53;
  if (-kExact < decimal.as_integer() && decimal.as_integer() < kExact) return decimal.to_double();
  return model::parse_double(model::canonical_text(decimal)).value_or(decimal.to_double());
}

}  // namespace

Match::Implementation::Implementation(Program program, std::vector<model::ResultSchema> schemas,
                                      const model::TermTable& terms, MatchHandler handler)
    : program_(std::move(program)),
      schemas_(std::move(schemas)),
      terms_(terms),
      handler_(std::move(handler)),
      json_rows_(schemas_, terms, buffer_) {
  if (!std::ranges::equal(program_.outputs(), schemas_, describes))
    throw UsageError("a file that the program includes has changed\nhint: compile the program again");
}

void Match::Implementation::write(std::size_t schema, const model::ResultRow& row) {
  schema_ = schema;
  row_ = row;
  json_ = {};
  if (handler_) handler_(Match(*this));
}

Value Match::Implementation::value_of(model::Value value) const {
  value = terms_.denoted(value);
  switch (value.kind()) {
    case Kind::kUnbound: return {};
    case Kind::kBoolean: return value.as_boolean();
    case Kind::kInteger: return value.as_integer();
    case Kind::kDecimal: return nearest_double(value);
    case Kind::kDouble: return value.as_double();
    case Kind::kDateTime: return Time(Duration(value.as_time()));
    case Kind::kDuration: return Duration(value.as_duration());
    case Kind::kBlank: return "_:" + terms_.lexical_form(value);
    default: return std::string(terms_.text(value));
  }
}

Value Match::Implementation::object_of(const model::ResultColumn& column, const model::Value* cells) const {
  Object object;
  object.reserve(column.fields.size());
  for (const std::string& field : column.fields) object.push_back({field, value_of(*cells++)});
  return object;
}

Value Match::Implementation::column_of(std::size_t number) const {
  const std::vector<model::ResultColumn>& columns = schemas_[schema_].columns;
  const model::Value* cell = row_.cells.data();
  for (const model::ResultColumn& before : std::span(columns).first(number))
    cell += 1 + (before.shape == Shape::kSingle ? 0 : cell->as_integer() * cells_of_element(before));
  const model::ResultColumn& column = columns[number];
  if (column.shape == Shape::kSingle) return value_of(*cell);
  Array elements(cell++->as_integer());
  for (Value& element : elements) {
    element = column.shape == Shape::kArray ? value_of(*cell) : object_of(column, cell);
    cell += cells_of_element(column);
  }
  if (column.shape != Shape::kObject) return elements;
  return elements.empty() ? Value() : std::move(elements.front());
}

const Output& Match::output() const { return implementation_.program_.outputs()[implementation_.schema_]; }
Time Match::time() const { return Time(Duration(implementation_.row_.time)); }
Time Match::start() const { return output().has_start ? Time(Duration(implementation_.row_.start)) : time(); }

Value Match::operator[](std::size_t column) const {
  if (column >= output().columns.size())
    throw UsageError(fmt::format("'{}' has no column {}", output().name, column));
  return implementation_.column_of(column);
}

Value Match::operator[](std::string_view column) const {
  const std::vector<std::string>& names = output().columns;
  const auto found = std::ranges::find(names, column);
  if (found != names.end()) return implementation_.column_of(found - names.begin());
  throw UsageError(
      model::UsageError(fmt::format("'{}' has no column '{}'", output().name, model::printable(column)),
                        engine::hint_for_name(std::string(column), names, "its columns"))
          .what());
}

std::string_view Match::json() const {
  if (implementation_.json_.empty()) {
    implementation_.json_rows_.write(implementation_.schema_, implementation_.row_);
    implementation_.json_ = implementation_.buffer_.take();
  }
  return implementation_.json_;
}

}  // namespace v1

Stats engine::public_stats(const RunStats& stats) {
  return {stats.events, stats.matches, stats.pending, stats.rejected, stats.kb_requests, stats.kb_rows};
}

}  // namespace semcep
