#include "bindings/python/native/columns.h"

#include <algorithm>
#include <map>

namespace semcep::python {
namespace {

using Values = std::vector<const Value*>;

ArrowLayout lay_out(std::string name, const Values& values);

template <class T>
void append(std::string& buffer, T item) {
  buffer.append(reinterpret_cast<const char*>(&item), sizeof item);
}

std::string bitmap(const auto& items, auto is_set) {
  std::string bits((items.size() + 7) / 8, '\0');
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (is_set(items[i])) bits[i / 8] = static_cast<char>(bits[i / 8] | 1 << i % 8);
  }
  return bits;
}

template <class T>
void add_plain(ArrowLayout& layout, const Values& values, const char* type) {
  static_assert(sizeof(T) == sizeof(std::int64_t));
  layout.type = type;
  std::string& data = layout.buffers.emplace_back();
  data.reserve(values.size() * sizeof(T));
  for (const Value* value : values)
    append(data, std::holds_alternative<T>(*value) ? std::get<T>(*value) : T{});
}

// `add` takes a string or an array.
template <class T>
void add_offsets(ArrowLayout& layout, const Values& values, auto add) {
  std::string& offsets = layout.buffers.emplace_back();
  std::int64_t offset = 0;
  append(offsets, offset);
  for (const Value* value : values) {
    if (const T* items = std::get_if<T>(value)) {
      add(*items);
      offset += std::ssize(*items);
    }
    append(offsets, offset);
  }
}

const Value kUnbound;

void add(ArrowLayout&, const Values&, std::monostate) {}
void add(ArrowLayout& layout, const Values& values, std::int64_t) {
  add_plain<std::int64_t>(layout, values, "int64");
}
void add(ArrowLayout& layout, const Values& values, double) { add_plain<double>(layout, values, "double"); }
void add(ArrowLayout& layout, const Values& values, Time) { add_plain<Time>(layout, values, "timestamp"); }
void add(ArrowLayout& layout, const Values& values, Duration) {
  add_plain<Duration>(layout, values, "duration");
}

void add(ArrowLayout& layout, const Values& values, bool) {
  layout.type = "bool";
  layout.buffers.push_back(bitmap(values, [](const Value* value) {
    return std::holds_alternative<bool>(*value) && std::get<bool>(*value);
  }));
}

void add(ArrowLayout& layout, const Values& values, const std::string&) {
  layout.type = "string";
  std::string data;
  add_offsets<std::string>(layout, values, [&](const std::string& text) { data += text; });
  layout.buffers.push_back(std::move(data));
}

void add(ArrowLayout& layout, const Values& values, const Array&) {
  layout.type = "list";
  Values items;
  add_offsets<Array>(layout, values, [&](const Array& array) {
    for (const Value& item : array) items.push_back(&item);
  });
  layout.children.push_back(lay_out("item", items));
}

void add(ArrowLayout& layout, const Values& values, const Object&) {
  layout.type = "struct";
  std::vector<std::pair<std::string, Values>> fields;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const auto* const object = std::get_if<Object>(values[row]);
    if (object == nullptr) continue;
    for (const Member& member : *object) {
      auto field =
          std::ranges::find_if(fields, [&](const auto& known) { return known.first == member.name; });
      if (field == fields.end()) field = fields.emplace(field, member.name, Values(values.size(), &kUnbound));
      field->second[row] = &member.value;
    }
  }
  for (const auto& [name, field] : fields) layout.children.push_back(lay_out(name, field));
}

// The values of the same type as `sample`; all others are null.
ArrowLayout lay_out_like(const Value& sample, std::string name, const Values& values) {
  ArrowLayout layout{.name = std::move(name), .length = values.size()};
  layout.buffers.push_back(
      bitmap(values, [&](const Value* value) { return value->index() == sample.index(); }));
  std::visit([&](const auto& item) { add(layout, values, item); },
             static_cast<const Value::variant&>(sample));
  return layout;
}

ArrowLayout lay_out(std::string name, const Values& values) {
  Values samples(std::variant_size_v<Value::variant>);
  for (const Value* value : values) samples[value->index()] = value;
  samples[kUnbound.index()] = nullptr;
  std::erase(samples, nullptr);
  if (samples.size() <= 1)
    return lay_out_like(samples.empty() ? kUnbound : *samples[0], std::move(name), values);
  ArrowLayout layout{.name = std::move(name), .type = "mixed", .length = values.size()};
  for (const Value* sample : samples) layout.children.push_back(lay_out_like(*sample, layout.name, values));
  return layout;
}

using Rows = std::vector<const Matches::Row*>;

// A column that every match has, and whose type is known even where there is no match.
ArrowLayout lay_out_head(std::string name, const Value& sample, const Rows& rows, auto value_of) {
  std::vector<Value> kept;
  kept.reserve(rows.size());
  Values values;
  values.reserve(rows.size());
  for (const Matches::Row* row : rows) values.push_back(&kept.emplace_back(value_of(*row)));
  return lay_out_like(sample, std::move(name), values);
}

}  // namespace

std::vector<ArrowLayout> columns_of(const Matches& matches, const std::optional<std::string>& name) {
  using Row = Matches::Row;
  const auto is_wanted = [&](const Output& output) { return !name || output.name == *name; };
  Rows rows;
  for (const Row& row : matches.rows()) {
    if (is_wanted(*row.output)) rows.push_back(&row);
  }

  bool has_start = false;
  std::vector<std::string> names;
  std::map<const Output*, std::vector<std::size_t>> places;  // of an output's columns, among the names
  for (const Output& output : matches.program().outputs()) {
    if (!is_wanted(output)) continue;
    has_start |= output.has_start;
    for (const std::string& column : output.columns) {
      places[&output].push_back(std::ranges::find(names, column) - names.begin());
      if (places[&output].back() == names.size()) names.push_back(column);
    }
  }
  std::vector<Values> columns(names.size(), Values(rows.size(), &kUnbound));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<std::size_t>& place = places[rows[row]->output];
    for (std::size_t column = 0; column < place.size(); ++column)
      columns[place[column]][row] = &matches.value(*rows[row], column);
  }

  std::vector<ArrowLayout> layouts;
  layouts.reserve(names.size() + 3);
  layouts.push_back(
      lay_out_head("event", std::string(), rows, [](const Row& row) { return row.output->name; }));
  layouts.push_back(lay_out_head("time", Time(), rows, [](const Row& row) { return row.time; }));
  if (has_start)
    layouts.push_back(lay_out_head("start", Time(), rows, [](const Row& row) { return row.start; }));
  for (std::size_t column = 0; column < names.size(); ++column)
    layouts.push_back(lay_out(names[column], columns[column]));
  return layouts;
}

}  // namespace semcep::python
