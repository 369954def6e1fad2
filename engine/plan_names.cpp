#include "engine/plan_names.h"

#include <algorithm>

#include <fmt/format.h>

namespace semcep::engine {

std::string column_name(const model::Schema& schema, std::size_t column) {
  return schema.name + "." + (column < schema.attributes.size() ? schema.attributes[column].name : "NOW()");
}

std::string key_name(const patterns::Program& program, const planner::Group& group) {
  const model::Schema& schema = program.streams[group.stream].schema;
  std::string name;
  for (const std::size_t column : group.key) name += (name.empty() ? "" : ", ") + column_name(schema, column);
  return name.empty() ? schema.name + ".()" : name;
}

std::vector<std::string> subgraph_ids(const std::vector<std::size_t>& subgraphs) {
  std::vector<std::string> ids(subgraphs.size());
  std::ranges::transform(subgraphs, ids.begin(), subgraph_id);
  return ids;
}

std::string_view access_name(planner::Access access) {
  if (access == planner::Access::kFetch) return "fetch";
  return access == planner::Access::kAsk ? "ask" : "prefetch";
}

std::string time_text(double microseconds) {
  // From 999.5 on, three digits would round to the next unit.
  if (microseconds < 1) return fmt::format("{:.2g} µs", microseconds < 0.005 ? 0 : microseconds);
  if (microseconds < 999.5) return fmt::format("{:.3g} µs", microseconds);
  if (microseconds < 999.5e3) return fmt::format("{:.3g} ms", microseconds / 1e3);
  if (microseconds < 999.5e6) return fmt::format("{:.3g} s", microseconds / 1e6);
  return fmt::format("{:.0f} s", microseconds / 1e6);
}

}  // namespace semcep::engine
