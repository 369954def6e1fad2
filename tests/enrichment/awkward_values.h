#pragma once

#include <cmath>
#include <vector>

#include "model/term_table.h"

namespace semcep::enrichment {

// Of every kind, with many that are equal without being the same term, or nearly equal. The first is unbound.
inline std::vector<model::Value> awkward_values(model::TermTable& terms) {
  using model::Value;
  std::vector<Value> values{Value(),
                            Value::boolean(true),
                            Value::date_time(2),
                            Value::date_time(3),
                            Value::duration(2),
                            terms.tagged("a", "en"),
                            terms.literal("02", "http://www.w3.org/2001/XMLSchema#int")};
  for (const std::int64_t number : {-1L, 0L, 2L, 3L, 1L << 53, (1L << 53) + 1})
    values.push_back(Value::integer(number));
  for (const model::Decimal number : {model::Decimal{21, 1}, {2, 0}, {2'000'000'000'000'000'001, 18}})
    values.push_back(Value::decimal(number));
  for (const double number : {-0.0, 2.0, 2.1, 0x1p53, HUGE_VAL, -HUGE_VAL, std::nan("")})
    values.push_back(Value::real(number));
  for (const char* text : {"b", "a", "c"}) values.insert(values.end(), {terms.string(text), terms.iri(text)});
  return values;
}

}  // namespace semcep::enrichment
