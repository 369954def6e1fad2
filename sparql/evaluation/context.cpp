#include "sparql/evaluation/context.h"

#include <algorithm>

namespace semcep::sparql {

Keys::Keys(const Context& context, const model::Table& table, const Slots& slots) : tagged(table) {
  const model::Table columns = columns_of(table, slots);
  RowSet seen(slots.size());
  for (std::size_t row = 0; row < table.size(); ++row)
    tagged[row][context.tag] = tag_value(seen.add(columns[row]));
  distinct = spread(seen.rows(), slots, table.width());
  for (std::size_t key = 0; key < distinct.size(); ++key) distinct[key][context.tag] = tag_value(key);
}

void require_parameters(const Context& context, const Slots& slots, model::Table& rows) {
  const Slots needed = common(slots, context.parameters);
  if (needed.empty()) return;
  keep_rows(rows, [&](std::size_t row) {
    return std::ranges::all_of(needed, [&](Slot slot) { return rows[row][slot].is_bound(); });
  });
}

}  // namespace semcep::sparql
