#include "engine/service/projection.h"

#include <algorithm>

#include <fmt/core.h>

#include "engine/job.h"
#include "engine/service/refusal.h"
#include "model/packed_graph.h"
#include "model/text.h"
#include "patterns/syntax/reader.h"

namespace semcep::engine::service {
namespace {

using model::Attribute;
using model::Schema;

// The attributes that carry the graph have no names.
bool has_graphs(const Schema& schema) {
  return schema.attributes.size() == model::kVaryingTermsColumn + 1 && schema.attributes.back().name.empty();
}

// As with a file, the exact spelling wins. FROM comes last, so that both nodes can share one declaration.
std::optional<std::size_t> column_for(const Attribute& wanted, const Schema& published) {
  for (const std::string& name :
       {wanted.name, wanted.from.empty() ? wanted.name : wanted.from.front().name}) {
    auto found = std::ranges::find(published.attributes, name, &Attribute::name);
    if (found == published.attributes.end())
      found = std::ranges::find_if(published.attributes, [&](const Attribute& each) {
        return model::equal_ignoring_case(each.name, name);
      });
    if (found != published.attributes.end()) return found - published.attributes.begin();
  }
  return std::nullopt;
}

[[noreturn]] void refuse(const Schema& published, const std::string& reason, const std::string& hint = {}) {
  throw Refusal(Refusal::Kind::kUnfit, fmt::format("the stream '{}' {}", published.name, reason), hint);
}

}  // namespace

Projection::Projection(const Schema& published, const Schema& wanted)
    : time_(wanted.time_attribute), has_graphs_(has_graphs(wanted)) {
  if (has_graphs_ != has_graphs(published))
    refuse(published, has_graphs_ ? "is not RDF" : "is RDF", "declare it as this node does");
  for (const Attribute& attribute : wanted.attributes) {
    const std::size_t own = columns_.size();
    std::optional<std::size_t>& column = columns_.emplace_back();
    if (attribute.computed) continue;
    column = has_graphs_ ? own : column_for(attribute, published);
    const std::string name = model::printable(attribute.name);
    if (own == time_) {
      if (column && column != published.time_attribute)
        refuse(published, fmt::format("does not have its events' time in '{}'", name),
               "declare that time as the first TIMESTAMP");
      column.reset();
    } else if (!column) {
      std::vector<std::string> names(published.attributes.size());
      std::ranges::transform(published.attributes, names.begin(), &Attribute::name);
      refuse(published, fmt::format("has no attribute '{}'", name),
             hint_for_name(attribute.name, names, "its attributes"));
    } else if (const model::AttributeType type = published.attributes[*column].type; type != attribute.type) {
      refuse(published,
             fmt::format("has '{}' as {}, not as {}", name, patterns::syntax::type_name(type),
                         patterns::syntax::type_name(attribute.type)),
             "declare it so; a computed attribute can convert it");
    }
  }
}

model::EventBatch Projection::of(model::EventBatch events) const {
  // The stream was not RDF yet when these were logged.
  if (has_graphs_ && events.size() > 0 && !events.columns[model::kShapeColumn].front().is_bound())
    events.resize(0);
  std::vector<std::vector<model::Value>> columns;
  columns.reserve(columns_.size());
  for (const std::optional<std::size_t> column : columns_)
    columns.push_back(column ? events.columns[*column] : std::vector<model::Value>(events.size()));
  if (time_) std::ranges::transform(events.times, columns[*time_].begin(), model::Value::date_time);
  events.columns = std::move(columns);
  return events;
}

}  // namespace semcep::engine::service
