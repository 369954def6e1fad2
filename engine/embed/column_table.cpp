#include "engine/embed/column_table.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::engine {
namespace {

using connectors::Cell;

// Puts one given value into its row.
struct Placer {
  model::Value operator()(std::monostate /*unbound*/) const { return {}; }
  model::Value operator()(bool truth) const { return model::Value::boolean(truth); }
  model::Value operator()(std::int64_t number) const { return model::Value::integer(number); }
  model::Value operator()(double number) const { return model::Value::real(number); }
  model::Value operator()(Time time) const {
    return model::Value::date_time(time.time_since_epoch().count());
  }
  model::Value operator()(Duration span) const { return model::Value::duration(span.count()); }
  model::Value operator()(std::string_view text) const { return put(cells.keep(text)); }
  model::Value operator()(const std::string& text) const { return put(cells.keep(text)); }
  model::Value operator()(const Array& /*array*/) const { return put_structure("[...]"); }
  model::Value operator()(const Object& /*object*/) const { return put_structure("{...}"); }
  model::Value operator()(const Value& value) const { return std::visit(*this, value); }

  [[nodiscard]] model::Value put(Cell cell) const {
    cells.texts()[row] = cell;
    return {};
  }
  [[nodiscard]] model::Value put_structure(std::string_view shown) const {
    return put(Cell(cells.keep(shown).text(), Cell::Kind::kStructure));
  }

  Cells& cells;
  std::size_t row;
};

std::size_t size_of(const Column& column) {
  return std::visit([](auto values) { return values.size(); }, column);
}

std::size_t count_given(std::span<const model::Attribute> attributes) {
  return std::ranges::count(attributes, false, &model::Attribute::computed);
}

[[noreturn]] void fail_for_count(const model::Schema& schema, std::size_t count) {
  std::vector<std::string_view> names;
  for (const model::Attribute& attribute : schema.attributes) {
    if (!attribute.computed) names.emplace_back(attribute.name);
  }
  throw model::UsageError(fmt::format("the stream '{}' has {}, and was given {}", schema.name,
                                      model::counted(names.size(), "attribute"), count),
                          fmt::format("give, in this order: {}", fmt::join(names, ", ")));
}

}  // namespace

ColumnTable::ColumnTable(const model::Schema& schema, std::span<const Column> columns)
    : schema_(schema), columns_(columns), rows_(columns.empty() ? 0 : size_of(columns.front())) {
  if (columns.size() != count_given(schema.attributes)) fail_for_count(schema, columns.size());
  for (const Column& column : columns) {
    if (size_of(column) == rows_) continue;
    throw model::UsageError(fmt::format("column {} for the stream '{}' has {}, and the first has {}",
                                        &column - columns.data() + 1, schema.name,
                                        model::counted(size_of(column), "row"), rows_));
  }
}

void ColumnTable::read(std::size_t attribute, std::size_t first, Cells& cells) const {
  const std::span<model::Value> values = cells.values();
  std::visit(
      [&](auto given) {
        for (std::size_t row = 0; row < values.size(); ++row)
          values[row] = Placer{cells, row}(given[first + row]);
      },
      columns_[count_given(std::span(schema_.attributes).first(attribute))]);
}

}  // namespace semcep::engine
