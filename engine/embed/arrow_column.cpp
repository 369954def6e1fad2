#include "engine/embed/arrow_column.h"

#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "connectors/formats/csv_header.h"
#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::engine {
namespace {

bool is_struct(const ArrowSchema& schema) { return std::string_view(schema.format) == "+s"; }

// Empty if it is no extension type. Metadata is a count of pairs, and then each text after its size.
std::string_view extension_of(const ArrowSchema& field) {
  if (field.metadata == nullptr) return {};
  const char* rest = field.metadata + sizeof(std::int32_t);
  const auto take_text = [&rest] {
    const std::string_view text(rest + sizeof(std::int32_t), arrow_item<std::int32_t>(rest, 0));
    rest += sizeof(std::int32_t) + text.size();
    return text;
  };
  for (auto pairs = arrow_item<std::int32_t>(field.metadata, 0); pairs > 0; --pairs) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    if (key == "ARROW:extension:name") return value;
  }
  return {};
}

std::vector<std::string> names_in(const ArrowSchema& parent) {
  std::vector<std::string> names;
  for (const ArrowSchema* child : std::span(parent.children, parent.n_children))
    names.emplace_back(model::trimmed(child->name != nullptr ? child->name : ""));
  return names;
}

std::optional<std::size_t> child_named(const ArrowSchema& parent, std::string_view name) {
  const auto found = connectors::columns_named(name, names_in(parent));
  if (found.size() > 1) {
    throw model::DataError(fmt::format("columns {} and {} of the table are both named '{}'", found[0] + 1,
                                       found[1] + 1, model::printable(name)),
                           fmt::format("choose one by its number: FROM {}", found[0] + 1));
  }
  return found.empty() ? std::nullopt : std::optional(found.front());
}

[[noreturn]] void refuse_absence(const ArrowSchema& table, std::string_view name,
                                 std::string_view attribute) {
  const auto names = names_in(table);
  throw model::DataError(
      fmt::format("the table has no column '{}'; the columns are: {}", model::printable(name),
                  model::printable(fmt::format("{}", fmt::join(names, ", ")), 1000)),
      fmt::format(R"(name its column after the type of '{}': FROM "{}")", attribute,
                  model::printable(model::closest_name(name, names).value_or("..."))));
}

[[noreturn]] void refuse_type(std::string_view name, const ArrowSchema& field) {
  if (is_struct(field)) {
    throw model::DataError(fmt::format("the column '{}' is a struct", name),
                           fmt::format(R"(reach into it with FROM "{}.inner")", name));
  }
  throw model::DataError(fmt::format("the column '{}' has the Arrow format '{}', which cannot be read", name,
                                     model::printable(field.format)),
                         "cast it to a number, a boolean, a string or a time");
}

// The integers of an extension type are a code, such as the months since 1970 of a period of pandas.
void refuse_code(std::string_view name, const ArrowSchema& field) {
  const std::string_view extension = extension_of(field);
  if (extension.empty() || extension == "arrow.bool8") return;
  throw model::DataError(fmt::format("the column '{}' has the extension type '{}', which cannot be read",
                                     name, model::printable(extension)),
                         "convert it to a number, a boolean, a string or a time");
}

// From the rows of an array to the places in its buffers.
void apply_offset_and_validity(const ArrowArray& array, std::span<std::int64_t> places) {
  if (array.offset != 0) {
    for (std::int64_t& place : places) place += place == ArrowColumn::kNull ? 0 : array.offset;
  }
  if (array.null_count == 0 || array.n_buffers == 0 || array.buffers[0] == nullptr) return;
  for (std::int64_t& place : places) {
    if (place != ArrowColumn::kNull && !arrow_bit(array.buffers[0], place)) place = ArrowColumn::kNull;
  }
}

}  // namespace

ArrowColumn::ArrowColumn(const ArrowSchema& table, const model::InputColumn& wanted,
                         const model::Attribute& attribute)
    : name_(model::printable(wanted.name)) {
  if (!is_struct(table)) throw model::DataError("the Arrow stream is one column, and not a table");
  if (wanted.number > static_cast<std::size_t>(table.n_children)) {
    throw model::DataError(fmt::format("'{}' is read from column {}, but the table has {}", attribute.name,
                                       wanted.number, model::counted(table.n_children, "column")));
  }
  if (wanted.number != 0) name_ = model::printable(names_in(table)[wanted.number - 1]);
  const ArrowSchema* field = wanted.number != 0 ? &enter(table, wanted.number - 1) : find(table, wanted.name);
  if (field == nullptr) refuse_absence(table, wanted.name, attribute.name);
  const auto type = parse_arrow_format(field->format);
  if (!type) refuse_type(name_, *field);
  if (type->is_integer()) refuse_code(name_, *field);
  type_ = *type;
}

const ArrowSchema& ArrowColumn::enter(const ArrowSchema& parent, std::size_t child) {
  steps_.push_back({.child = child});
  const ArrowSchema* field = parent.children[child];
  for (; field->dictionary != nullptr; field = field->dictionary) {
    const auto index = parse_arrow_format(field->format);
    if (!index || !index->is_integer()) refuse_type(name_, *field);
    steps_.push_back({.index = index});
  }
  return *field;
}

// `a.b` is a name as it stands, or else `b` in the struct `a`.
const ArrowSchema* ArrowColumn::find(const ArrowSchema& parent, std::string_view name) {
  if (const auto child = child_named(parent, name)) return &enter(parent, *child);
  const std::size_t dot = name.find('.');
  const auto outer = dot != std::string_view::npos ? child_named(parent, name.substr(0, dot)) : std::nullopt;
  if (!outer) return nullptr;
  const ArrowSchema& field = enter(parent, *outer);
  if (std::string_view(field.format) == "n") return &field;  // only nulls, so nothing tells its fields
  return is_struct(field) ? find(field, name.substr(dot + 1)) : nullptr;
}

const ArrowArray& ArrowColumn::locate(const ArrowArray& batch, std::int64_t first,
                                      std::span<std::int64_t> places) const {
  std::iota(places.begin(), places.end(), first);
  const ArrowArray* array = &batch;
  for (const Step& step : steps_) {
    apply_offset_and_validity(*array, places);
    if (!step.index) {
      array = array->children[step.child];
      continue;
    }
    with_arrow_integer(*step.index, [&]<class Index>(Index) {
      for (std::int64_t& place : places) {
        if (place == kNull) continue;
        const auto index = arrow_item<Index>(array->buffers[1], place);
        if (std::cmp_less(index, 0) || std::cmp_greater_equal(index, array->dictionary->length))
          throw model::DataError(fmt::format("the column '{}' has an index outside its dictionary", name_));
        place = static_cast<std::make_unsigned_t<Index>>(index);
      }
    });
    array = array->dictionary;
  }
  apply_offset_and_validity(*array, places);
  return *array;
}

}  // namespace semcep::engine
